// The sRGB transfer curve (IEC 61966-2-1), and the two ways of holding alpha.

vec3 srgb_decode(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.04045) + 0.055) * (1.0 / 1.055), vec3(2.4));
    return mix(curve, encoded * (1.0 / 12.92), lessThanEqual(encoded, vec3(0.04045)));
}

vec3 srgb_encode(vec3 linear) {
    vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, linear * 12.92, lessThanEqual(linear, vec3(0.0031308)));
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
