#version 420
#extension GL_ARB_gpu_shader5 : enable
#pragma optimize(on)
in vec2 coord;
const int COUNT = 2 * 2 - 1;
layout(location = 1) out vec4 glow;
layout(location = 0) out vec4 color;
struct Lamp { vec3 at; float power[2]; };
layout(std140) uniform Scene { Lamp lamps[COUNT]; mat3 view; } scene;
uniform Extra { float gain, bias; };
uniform Lamp sun = Lamp(normalize(vec3(1, 2, 3)), float[2](1., radians(90.)));
uniform mat2 turn = mat2(mat3(2.)), shear = {{1, 0}, {.5, 1}};
uniform float time, weights[] = float[](1. / 4, max(.5, 0.), COUNT > 2 ? .25 : 0.);
uniform sampler2D texture0;
float sample, _hidden = time + 1.;
vec2 steady(float t) { return vec2(cos(t), sin(t)) * turn; }
void split(float x, out float whole, inout float part) { part += modf(x, whole); }
void main() {
    float whole, part = sun.power[0];
    vec2 drift = steady(time * gain) + bias;
    split(coord.x, whole, part);
    for (float k = 0.; k <= 2.; k += 1.) sample += sin(k * time) * weights[int(k)] * coord.y;
    { float part = fma(whole, 2., _hidden); glow = vec4(part); }
    color = texture(texture0, coord) * vec4(scene.view * scene.lamps[1].at, sample) + drift.xyxy;
}
