#version 330
// Cool bars, one for each band of the sound, with the bass in the middle.

in vec2 coord;
out vec4 color;
uniform float beat, alpha;
uniform float bands[8] = float[](0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1);

void main() {
    vec2 point = abs(2.0 * coord - 1.0);
    float across = 7.99 * point.x;
    float height = 0.04 + 0.8 * bands[int(across)];
    float bar = smoothstep(0.42, 0.38, abs(fract(across) - 0.5)) * smoothstep(height, height - 0.01, point.y);
    float rungs = 0.6 + 0.4 * cos(6.2832 * (14.0 * point.y - beat));
    vec3 ink = mix(vec3(0.03, 0.25, 1.5), vec3(0.1, 1.1, 1.3), point.y / height);
    color = alpha * vec4(vec3(0.003, 0.008, 0.04) + ink * bar * rungs, 1.0);
}
