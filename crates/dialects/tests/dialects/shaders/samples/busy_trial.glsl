#define T float
#include "twice.glsl"
uniform float gain;
#section VERTEX_SHADER
layout(location = TRIAL_V_LOCATION) in vec3 position;
in vec2 in_uv;
out vec2 uv;
void main() { gl_Position = vec4(position, 1.); }
void main@after() { uv = in_uv * twice(gain); }
#section FRAGMENT_SHADER
#include (trial:trial trial:standard-environment-information)
#include "twice.glsl"
in vec2 uv;
layout(location = 0) out vec4 color;
layout(location = 0) out vec4 result;
uniform highp float gain = 2.;
struct Hit { float near; };
struct Hit { float near; } first;
float level@around(float x, out Hit hit) { return next_method_p ? call_next_method(x * gain, hit) : 0.; }
void level@before(float, out Hit hit) { hit = first; }
float level(float x, out Hit hit) { return maybe_call_next_method() + step(x, tt); }
float level(float y, inout Hit hit) { { float y = (float) 2; hit.near = y; } return call_next_method(); }
float step = 1.;
void main() { Hit hit; color = vec4(level(uv.x, hit)); }
void main() { call_next_method(); result.g = step; }
void main@after() { color.a = 1.; }
