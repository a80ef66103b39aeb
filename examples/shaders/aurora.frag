${HEADER}
// Curtains of light and stars, in high dynamic range. The child is noise that folds the curtains.
in vec2 coord;
out vec4 color;
uniform sampler2D texture0;
uniform vec2 size;
uniform float time;
uniform vec2 moon;

float hash(vec2 cell) {
    uvec2 bits = uvec2(cell) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uint mixed = bits.x ^ bits.y;
    return float((mixed ^ mixed >> 15) * 0x2c1b3c6du >> 8) / 16777216.0;
}

void main() {
    vec3 sky = mix(vec3(0.02, 0.05, 0.09), vec3(0.002, 0.004, 0.02), smoothstep(0.25, 0.9, coord.y));
    for (int curtain = 0; curtain < 3; curtain++) {
        float depth = float(curtain), lean = (coord.x - 0.45) / (1.25 - 0.45 * coord.y) + 0.5;
        vec3 fold = texture(texture0, vec2(lean * 0.22 + 0.1 * depth, 0.15 + 0.3 * depth)).rgb;
        float rays = texture(texture0, vec2(lean * 2.5 + fold.g * 0.5, 0.4 + 0.2 * depth + 0.02 * coord.y)).b;
        float hem = 0.44 + 0.11 * depth + 0.3 * (fold.r - 0.5) + 0.08 * sin(lean * 4.5 + 2.0 * depth + 0.1 * time);
        float rise = coord.y - hem;
        float light = smoothstep(-0.025, 0.02, rise) * exp(-max(rise, 0.0) / (0.03 + 0.13 * rays * rays));
        vec3 tint = mix(vec3(0.05, 1.0, 0.32), vec3(0.55, 0.08, 0.9), smoothstep(0.02, 0.26, rise));
        sky += tint * light * smoothstep(0.25, 0.75, fold.b) * (0.3 + 1.4 * rays) / (0.8 + 0.5 * depth);
    }
    vec2 stars = coord * size / size.y * 90.0;
    sky += 5.0 * pow(hash(stars), 40.0) * smoothstep(0.16, 0.0, distance(fract(stars), vec2(0.25) + 0.5 * hash(stars.yx)));
    sky += vec3(22.0, 20.0, 17.0) * smoothstep(0.007, 0.005, length((coord - moon) * size / size.y));
    color = vec4(sky, 1.0);
}
