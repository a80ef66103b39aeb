// What a texture does to the colours that pass through it, for images that are computed in place of being read.

vec4 stored_unorm(vec4 colour, float top) {
    return roundEven(clamp(colour, 0.0, 1.0) * top) * (1.0 / top);
}

vec4 stored_srgb(vec4 colour) {
    vec4 stored = stored_unorm(vec4(srgb_encode(colour.rgb), colour.a), 255.0);
    return vec4(srgb_decode(stored.rgb), stored.a);
}

vec4 stored_red(vec4 colour) {
    return vec4(colour.r, 0.0, 0.0, 1.0);
}

// Each takes the centre of a texel along one axis, and gives the centre to use and how much of it is in the picture.

vec2 wrap_clamp(float centre, float size) {
    return vec2(clamp(centre, 0.5, size - 0.5), 1.0);
}

vec2 wrap_repeat(float centre, float size) {
    return vec2(mod(centre, size), 1.0);
}

vec2 wrap_mirror(float centre, float size) {
    return vec2(size - abs(mod(centre, 2.0 * size) - size), 1.0);
}

vec2 wrap_border(float centre, float size) {
    float inside = clamp(centre, 0.5, size - 0.5);
    return vec2(inside, inside == centre ? 1.0 : 0.0);
}
