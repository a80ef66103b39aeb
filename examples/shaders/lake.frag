${HEADER}
// Mirrors the first child in water below the shore. The second child is noise for the ripples.
in vec2 coord;
out vec4 color;
uniform sampler2D texture0, texture1;
uniform float shore;

void main() {
    float depth = max(shore - coord.y, 0.0), distance = 1.0 / (depth + 0.04);
    vec2 ripple = texture(texture1, vec2((coord.x - 0.5) * distance * 0.05, distance * 0.55)).rg - 0.5;
    vec4 mirrored = texture(texture0, vec2(coord.x, shore + 1.7 * depth) + ripple * depth * vec2(0.12, 0.2));
    color = depth > 0.0 ? mirrored * vec4(0.3, 0.4, 0.46, 1.0) : texture(texture0, coord);
}
