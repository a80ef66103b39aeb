// The packing functions of GLSL ES 3.00, for drivers that lack them.
uint fl_pack_pair(uvec2 halves) { return halves.x & 0xffffu | halves.y << 16; }
uvec2 fl_unpack_pair(uint pair) { return uvec2(pair & 0xffffu, pair >> 16); }
float fl_two_to(int power) { return intBitsToFloat(power + 127 << 23); }

uint fl_to_half(float x) {
    uint sign_bit = floatBitsToUint(x) >> 16 & 0x8000u;
    if (isnan(x)) return 0x7e00u;
    if (abs(x) >= 65520.) return sign_bit | 0x7c00u;
    int power = max((floatBitsToInt(x) >> 23 & 255) - 127, -14);
    return sign_bit | uint((power + 14) * 1024 + int(roundEven(abs(x) * fl_two_to(10 - power))));
}

float fl_from_half(uint bits) {
    int biased = int(bits >> 10 & 31u);
    uint fraction = bits & 1023u;
    float size = biased == 31 ? uintBitsToFloat(0x7f800000u | fraction << 13)
        : float(fraction + (biased > 0 ? 1024u : 0u)) * fl_two_to(max(biased, 1) - 25);
    return bits >= 0x8000u ? -size : size;
}

uint fl_packHalf2x16(vec2 v) { return fl_pack_pair(uvec2(fl_to_half(v.x), fl_to_half(v.y))); }
uint fl_packUnorm2x16(vec2 v) { return fl_pack_pair(uvec2(round(clamp(v, 0., 1.) * 65535.))); }
uint fl_packSnorm2x16(vec2 v) { return fl_pack_pair(uvec2(ivec2(round(clamp(v, -1., 1.) * 32767.)))); }
vec2 fl_unpackHalf2x16(uint pair) { return vec2(fl_from_half(pair & 0xffffu), fl_from_half(pair >> 16)); }
vec2 fl_unpackUnorm2x16(uint pair) { return vec2(fl_unpack_pair(pair)) / 65535.; }
vec2 fl_unpackSnorm2x16(uint pair) { return max(vec2(ivec2(fl_unpack_pair(pair) << 16) >> 16) / 32767., -1.); }
