${HEADER}
in vec2 coord;
out vec4 color;
uniform vec2 size;
uniform float time;

void main() {
    vec2 p = (coord * size / size.y - 0.5) * mat2(cos(time), sin(time), -sin(time), cos(time));
    color = vec4(0.5 + 0.5 * sin(length(p) * vec3(20.0, 23.0, 26.0) + p.x * 9.0), 1.0);
}
