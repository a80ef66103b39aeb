// The sRGB transfer curve (IEC 61966-2-1), and the two ways of holding alpha.

vec3 srgb_decode(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.04045) + 0.055) * (1.0 / 1.055), vec3(2.4));
    return mix(curve, encoded * (1.0 / 12.92), lessThanEqual(encoded, vec3(0.04045)));
}

vec3 srgb_encode(vec3 linear) {
    vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
}

// The same from 0 to 1 alone, in a third of the work. These are the native device's fits for 8-bit textures, and are
// within a sixth of a step of 10 bits.
vec4 decode_in_range(vec4 encoded) {
    vec3 x = clamp(encoded.rgb, 0.0, 1.0), line = x * (1.0 / 12.92);
    vec3 curve = (((((-0.11269275 * x + 0.3910986) * x - 0.6076724) * x + 0.8010114) * x + 0.49245) * x + 0.034944303) * x + 0.00086088;
    return vec4(mix(curve, line, lessThan(x, vec3(0.04045))), clamp(encoded.a, 0.0, 1.0));
}

vec4 encode_in_range(vec4 straight) {
    vec3 x = sqrt(clamp(straight.rgb, 0.0031308, 1.0));
    vec3 curve = (((((-0.94772553 * x + 3.4188925) * x - 5.003466) * x + 3.8986482) * x - 1.8995475) * x + 1.575282) * x - 0.04223253;
    return vec4(min(curve, max(straight.rgb, 0.0) * 12.92), straight.a);
}

float luminance(vec3 linear) {
    return dot(linear, vec3(0.2126, 0.7152, 0.0722));
}

vec4 premultiply(vec4 straight) {
    return vec4(straight.rgb * straight.a, straight.a);
}

vec4 unpremultiply(vec4 colour) {
    return vec4(colour.rgb * (colour.a > 0.0 ? 1.0 / colour.a : 0.0), colour.a);
}

// As in an EXR, colour under an alpha of 0 is a glow: light that is added, and hides nothing.
vec4 premultiply_but_glow(vec4 straight) {
    return vec4(straight.rgb * (straight.a != 0.0 ? straight.a : 1.0), straight.a);
}

vec4 unpremultiply_but_glow(vec4 colour) {
    return vec4(colour.rgb * (colour.a != 0.0 ? 1.0 / colour.a : 1.0), colour.a);
}

vec4 decode(vec4 encoded) {
    return vec4(srgb_decode(encoded.rgb), encoded.a);
}

vec4 encode(vec4 straight) {
    return vec4(srgb_encode(straight.rgb), straight.a);
}

vec4 opaque(vec4 colour) {
    return vec4(colour.rgb, 1.0);
}

vec4 clamped(vec4 colour) {
    return clamp(colour, 0.0, 1.0);
}

vec4 clamped_alpha(vec4 colour) {
    return vec4(colour.rgb, clamp(colour.a, 0.0, 1.0));
}

vec4 scaled(vec4 colour, float amount) {
    return colour * amount;
}

// NaN becomes 0, and infinity the largest half float, so that one bad pixel cannot spoil a neighbourhood.
vec4 finite(vec4 colour) {
    return mix(clamp(colour, -65504.0, 65504.0), vec4(0.0), isnan(colour));
}

vec2 affine(vec2 point, vec2 scale, vec2 offset) {
    return point * scale + offset;
}
