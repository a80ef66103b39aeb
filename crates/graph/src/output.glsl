// Adds under half a step of 8 bits, so that a value that 8 bits hold stays as it is. The pattern is Roberts's R2
// sequence, which has little low-frequency noise, in whole numbers so that every driver gives the same.
vec4 dither(vec4 encoded, vec2 position) {
    uvec2 pixel = uvec2(position);
    float noise = float((pixel.x * 3242174889u + pixel.y * 2447445414u) >> 16) / 65535.0 - 0.5;
    return vec4(encoded.rgb + noise * (0.99 / 255.0), encoded.a);
}

vec4 add_share(vec4 sum, vec4 colour, float share) {
    return sum + colour * share;
}

vec4 add_sample(sampler2D sum, vec2 coord, vec4 share) {
    return texture(sum, coord) + share;
}
