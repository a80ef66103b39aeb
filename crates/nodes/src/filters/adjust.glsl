// The steps of `!adjust`. Each takes and gives a colour with straight alpha.

vec4 adjust_matrix(vec4 colour, mat3 matrix) {
    return vec4(matrix * colour.rgb, colour.a);
}

float brightest(vec3 rgb) {
    return max(rgb.r, max(rgb.g, rgb.b));
}

float chroma_of(vec3 rgb) {
    return brightest(rgb) - min(rgb.r, min(rgb.g, rgb.b));
}

// HSV hue in sixths of a turn, from -1 to 5.
float hue_sixths(vec3 rgb) {
    float value = brightest(rgb);
    vec2 side = value == rgb.r ? vec2(rgb.g - rgb.b, 0.0)
        : value == rgb.g ? vec2(rgb.b - rgb.r, 2.0) : vec2(rgb.r - rgb.g, 4.0);
    return side.y + side.x / (chroma_of(rgb) + 1e-20);
}

// In HSV, saturation scales each channel's distance below the brightest.
vec4 adjust_saturation(vec4 colour, float gain) {
    return vec4(mix(vec3(brightest(colour.rgb)), colour.rgb, gain), colour.a);
}

vec4 adjust_hue(vec4 colour, vec2 turn_and_gain) {
    float hue = fract(hue_sixths(colour.rgb) * (1.0 / 6.0) + turn_and_gain.x) * 6.0;
    vec3 from_peak = abs(hue - vec3(3.0, 2.0, 4.0));
    vec3 drop = clamp(vec3(2.0 - from_peak.r, from_peak.gb - 1.0), 0.0, 1.0);
    return vec4(brightest(colour.rgb) - chroma_of(colour.rgb) * turn_and_gain.y * drop, colour.a);
}

vec4 adjust_levels(vec4 colour, vec2 gain_and_lift) {
    return vec4(colour.rgb * gain_and_lift.x + gain_and_lift.y, colour.a);
}

vec4 adjust_shadows_and_highlights(vec4 colour, vec2 stops) {
    vec2 share = clamp(luminance(colour.rgb) * vec2(-4.0, 2.0) + vec2(1.0, -1.0), 0.0, 1.0);
    return vec4(colour.rgb * exp2(dot(share, stops)), colour.a);
}

vec4 adjust_floor(vec4 colour) {
    return vec4(max(colour.rgb, 0.0), colour.a);
}

vec4 adjust_gamma(vec4 colour, float gamma) {
    return vec4(pow(colour.rgb, vec3(gamma)), colour.a);
}

// Reinhard et al., "Photographic Tone Reproduction for Digital Images", equation 4.
vec4 tone_reinhard(vec4 colour, float inverse_white_squared) {
    return vec4(colour.rgb * (1.0 + colour.rgb * inverse_white_squared) / (1.0 + colour.rgb), colour.a);
}

// Stephen Hill's fit of the ACES output transform. The matrices are written row by row.
vec4 tone_aces(vec4 colour) {
    vec3 x = colour.rgb * mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    vec3 y = ((x + 0.0245786) * x - 0.000090537) / ((0.983729 * x + 0.432951) * x + 0.238081);
    return vec4(y * mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602), colour.a);
}

// Benjamin Wrensch's polynomial fit of Troy Sobotka's AgX, over 16.5 stops.
vec3 agx_contrast(vec3 x) {
    return (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
}

vec3 agx_curve(vec3 rgb) {
    vec3 inset = rgb * mat3(0.8424791, 0.0784336, 0.0792237, 0.0423282, 0.8784686, 0.0791661, 0.0423757, 0.0784336, 0.8791430);
    return agx_contrast(clamp((log2(max(inset, 1e-6)) + 12.47393) * (1.0 / 16.5), 0.0, 1.0));
}

vec3 agx_outset(vec3 rgb) {
    return rgb * mat3(1.1968790, -0.0980209, -0.0990297, -0.0528969, 1.1519031, -0.0989612, -0.0529716, -0.0980435, 1.1510737);
}

vec4 tone_agx(vec4 colour) {
    return vec4(agx_outset(agx_curve(colour.rgb)), colour.a);
}

vec4 tone_agx_punchy(vec4 colour) {
    vec3 curved = agx_curve(colour.rgb);
    return vec4(agx_outset(mix(vec3(luminance(curved)), pow(max(curved, 0.0), vec3(1.35)), 1.4)), colour.a);
}
