#define JOIN(a, b) a ## b
#define TURN(a) mat2(cos(a), sin(a), \
    -sin(a), cos(a))
#if defined(GL_ES) && __VERSION__ >= 300
#define STEPS 3
#elif HW_PERFORMANCE
#define STEPS 8
#endif
#define T float
#include "twice.glsl"
#undef T
#define T vec2
#include "twice.glsl"
struct Ray { vec3 from, along; float weights[STEPS]; };
const float[] table = float[](1e-3, .5f, 2.);
float total, phase = iTime * 2., grid[2][2];
float shade(Ray ray, out float depth);
int cross(int a) { return a << 1 ^ 0x1F; }
float wave(float x) { return smoothstep(1., 0., pow(sin(x), 3.)); }
void mainImage(out vec4 o, in vec2 p) {
    Ray ray, rays[2];
    float JOIN(de, pth), t = iTime * .3 + float(__LINE__);
    p *= TURN(t) / iResolution.y;
    for (int i = 0; i < STEPS; i++) total += p.x * wave(t + float(i)) * table[i];
    for (Ray r; total < 2.;) total++;
#include "step.glsl"
    do { p = twice(p); } while (p.x < twice(1.) && !isnan(p.y));
    switch (cross(iFrame) % 3) { case 0: o.r = 1.; break; default: discard; }
    if (p.x > 0.) o = texture(iCh0.sampler, p); else if (p.y > 0.) o.gb = unpackHalf2x16(7u); else o.a = phase;
    st_assert(table.length() == 3);
    o.b += p.x > p.y ? shade(ray, depth) : (total--, -t);
}
float shade(Ray ray, out float depth) { while (bool more = depth < 1.) depth += ray.weights[1]; return depth; }
