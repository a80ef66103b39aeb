#version 410 core
// Rings that swell with a sound. Give one with `-i song.mp3`.

uniform float fGlobalTime;
uniform vec2 v2Resolution;
uniform sampler1D texFFTSmoothed;

layout(location = 0) out vec4 out_color;

void main() {
    float radius = length((2.0 * gl_FragCoord.xy - v2Resolution) / v2Resolution.y);
    float level = 10.0 * texture(texFFTSmoothed, radius * radius * 0.02).r;
    float ring = 0.5 + 0.5 * sin(20.0 * radius - 3.0 * fGlobalTime);
    out_color = vec4(ring * (0.3 + level) * vec3(1.0, 0.4 + 0.3 * radius, radius), 1.0);
}
