#define R iResolution.xy
precision highp float;
struct Hit { float near; vec3 tints[2]; };
const vec2[2] corners = {{0, 0}, {1, 1}};
float buffer, start = iTime;

float fma(float x, out Hit hit) { if (x > 0.) return pow(x, 2.) + pow(x, 3.); }

void mainImage(out vec4 o, vec2 p) {
    Hit hit, other = hit;
    for (float i; i++ < 3.;) buffer += smoothstep(1., 0., fma(p.x / R.x, hit));
    o.rgb += smoothstep(0., 1., texture(iChannel1, corners[1]).rgb) * buffer + start;
}
