vec4 video_mix(vec4 earlier, vec4 later, float towards_later) {
    return mix(earlier, later, towards_later);
}

// Clears what lies outside a rectangle, by the share of each pixel that does.
vec4 video_bars(vec4 colour, vec2 position, vec2 centre, vec2 half_extent) {
    vec2 inside = clamp(half_extent - abs(position - centre) + 0.5, 0.0, 1.0);
    return colour * (inside.x * inside.y);
}

vec4 video_gamma(vec4 colour, float gamma) {
    vec4 straight = unpremultiply(colour);
    return premultiply(vec4(pow(max(straight.rgb, 1e-20), vec3(gamma)), straight.a));
}
