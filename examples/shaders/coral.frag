${HEADER}
// One step of Gray and Scott's reaction and diffusion, with the two chemicals in red and green.
// The child is noise: it sows the first growth, and varies the conditions from place to place.
in vec2 coord;
out vec4 color;
uniform sampler2D texture0, last;
uniform vec2 size;

vec2 near(float x, float y) {
    return texture(last, coord + vec2(x, y) / size).rg;
}

void main() {
    vec4 before = texture(last, coord), soil = texture(texture0, coord);
    vec2 sides = near(1.0, 0.0) + near(-1.0, 0.0) + near(0.0, 1.0) + near(0.0, -1.0);
    vec2 corners = near(1.0, 1.0) + near(-1.0, 1.0) + near(1.0, -1.0) + near(-1.0, -1.0);
    vec2 spread = (0.2 * sides + 0.05 * corners - before.rg) * vec2(1.0, 0.5);
    float feed = mix(0.026, 0.05, soil.r), loss = feed + mix(0.056, 0.0645, soil.r);
    float reaction = before.r * before.g * before.g;
    vec2 after = before.rg + spread + vec2(feed * (1.0 - before.r) - reaction, reaction - loss * before.g);
    color = vec4(before.a == 0.0 ? (soil.g > 0.62 || abs(soil.r - 0.5) < 0.04 ? vec2(0.5, 0.25) : vec2(1.0, 0.0)) : after, soil.b, 1.0);
}
