#version 330
// Warm rings that leave the centre on each beat, round a core that swells with the bass.

in vec2 coord;
out vec4 color;
uniform vec2 size;
uniform float beat, bass, onset, alpha;

void main() {
    vec2 point = (coord - 0.5) * size / size.y;
    float radius = length(point) + 0.012 * onset * sin(9.0 * atan(point.y, point.x));
    float ring = pow(0.5 + 0.5 * cos(6.2832 * (5.0 * sqrt(radius) - beat)), 24.0) * exp(-2.2 * radius);
    float core = exp(-radius / (0.025 + 0.07 * bass));
    color = alpha * vec4(vec3(0.035, 0.004, 0.008) + vec3(1.6, 0.22, 0.06) * ring + vec3(4.0, 1.2, 0.25) * core, 1.0);
}
