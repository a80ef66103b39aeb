#version 330
// A picture that costs too much to compute twice, and is bright all over.
in vec2 coord;
out vec4 color;
uniform float time;
uniform vec2 size;

void main() {
    vec2 p = (coord - 0.5) * size / size.y;
    float depth = 0.3 / (length(p) + 0.05) + time, turn = atan(p.y, p.x);
    color = vec4(1.6 + 1.2 * sin(depth * vec3(5.0, 6.0, 7.0) + 4.0 * turn) * cos(depth * 3.0), 1.0);
}
