#version 330
// Waves that run from pole to pole, and split the colours as they go.
in vec2 coord;
out vec4 color;

uniform sampler2D texture0;
uniform float time, depth;

vec4 rippled(float lag) {
    return texture(texture0, vec2(fract(coord.x + depth * sin(40.0 * coord.y + 3.0 * time - lag)), coord.y));
}

void main() {
    color = vec4(rippled(0.0).r, rippled(0.4).g, rippled(0.8).b, 1.0);
}
