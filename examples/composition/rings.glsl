// A plain Shadertoy shader. scanlines.glsl extends it.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float wave = length(p) * 9.0 - iTime * 2.0;
    fragColor = vec4(0.5 + 0.5 * cos(wave + vec3(0.0, 0.8, 1.6)), 1.0);
}
