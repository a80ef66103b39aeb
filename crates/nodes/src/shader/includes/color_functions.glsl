vec3 srgb_transfer(vec3 colour) {
    return srgb_encode(clamp(colour, 0.0, 1.0));
}

float srgb_luminance(vec3 colour) {
    return luminance(colour);
}

vec3 tonemap_reinhard(vec3 colour, float white) {
    return tone_reinhard(vec4(colour, 1.0), white > 1.0 ? 1.0 / (white * white) : 0.0).rgb;
}

vec3 tonemap_aces(vec3 colour) {
    return tone_aces(vec4(colour, 1.0)).rgb;
}

vec3 tonemap_agx(vec3 colour) {
    return tone_agx(vec4(colour, 1.0)).rgb;
}

vec3 tonemap_agx_punchy(vec3 colour) {
    return tone_agx_punchy(vec4(colour, 1.0)).rgb;
}

vec3 agx_default_contrast_approx(vec3 level) {
    return agx_contrast(level);
}

vec3 agx(vec3 colour) {
    return agx_curve(colour);
}

vec3 agx_eotf(vec3 colour) {
    return agx_outset(colour);
}

vec3 rgb_to_hsv(vec3 rgb) {
    return vec3(fract(hue_sixths(rgb) / 6.0), chroma_of(rgb) / (brightest(rgb) + 1e-10), brightest(rgb));
}

// Red, turned to the hue.
vec3 hsv_to_rgb(vec3 hsv) {
    return hsv.z * adjust_hue(vec4(1.0, 0.0, 0.0, 1.0), hsv.xy).rgb;
}

// Flitter's lightness is not the usual one: it is the mean of the greatest and the least channel only while it is dark.
vec3 hsl_to_rgb(vec3 hsl) {
    hsl = clamp(hsl, 0.0, 1.0);
    float value = min(2.0 * hsl.z / (2.0 - hsl.y), 1.0);
    return hsv_to_rgb(vec3(hsl.x, hsl.z > 0.0 ? 2.0 * (value / hsl.z - 1.0) : 0.0, value));
}
