#version 330
in vec2 coord;
out vec3 color;
struct Light { vec2 place; float power[2]; };
uniform Light lights[2];
uniform sampler2D texture0, last;
uniform float alpha, time, unused;
uniform vec2 shift = vec2(1. / 4, radians(0.));
float total = 1.;

void main() {
    total *= lights[1].power[0] + time;
    color = texture(texture0, coord + shift).rgb * total * alpha + texture(last, gl_FragCoord.xy).rgb;
}
