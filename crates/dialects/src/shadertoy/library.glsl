uniform vec3 iResolution;
uniform float iTime;
uniform float iGlobalTime;
uniform float iTimeDelta;
uniform int iFrame;
uniform float iFrameRate;
uniform vec4 iMouse;
uniform vec4 iDate;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform float iSampleRate;
uniform int iSampleOffset;
uniform int iCubeFace;
float iTimeOffset = float(iSampleOffset) / iSampleRate;

// Ghostty's additions.
uniform vec4 iCurrentCursor;
uniform vec4 iPreviousCursor;
uniform vec4 iCurrentCursorColor;
uniform vec4 iPreviousCursorColor;
uniform float iTimeCursorChange;

// Code may call its entry point before it defines it.
void mainImage(out vec4, in vec2);
void mainCubemap(out vec4, in vec2, in vec3, in vec3);
vec2 mainSound(in int, float);

out vec4 fl_result;

vec4 fl_failure;
void st_assert(bool holds, int code) {
    if (!holds && fl_failure.a == 0.) fl_failure = vec4(code == 0 || code == 3, code == 1 || code == 3, code == 2, 1);
}
void st_assert(bool holds) {
    st_assert(holds, 0);
}

// The direction of a texel of a cubemap's face, as OpenGL lays faces out.
vec3 fl_cube_ray(int face, vec2 st) {
    vec3 rays[6] = vec3[](vec3(1., -st.ts), vec3(-1., -st.t, st.s), vec3(st.s, 1., st.t), vec3(st.s, -1., -st.t),
                          vec3(st.s, -st.t, 1.), vec3(-st, -1.));
    return normalize(rays[face]);
}
