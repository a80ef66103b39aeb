vec2 warp_source(vec2 position, mat3 matrix) {
    vec3 point = matrix * vec3(position, 1.0);
    return point.xy / max(point.z, 1e-9);
}

// Each side is a line on screen, so a pixel's distance from it gives its coverage.
vec4 warp_cut(vec4 colour, vec2 position, mat3 matrix) {
    vec3 point = matrix * vec3(position, 1.0);
    vec4 inside = vec4(point.xy, point.z - point.xy);
    vec4 along_x = vec4(matrix[0].xy, matrix[0].z - matrix[0].xy), along_y = vec4(matrix[1].xy, matrix[1].z - matrix[1].xy);
    vec4 cover = clamp(0.5 + inside * inversesqrt(max(along_x * along_x + along_y * along_y, 1e-30)), 0.0, 1.0);
    return colour * (cover.x * cover.y * cover.z * cover.w);
}

// The curve and its mirror image add up to 1.
vec4 warp_fade(vec4 colour, vec2 at, vec4 steepness, float power) {
    vec4 ramp = clamp(vec4(at, 1.0 - at) * steepness, 0.0, 1.0);
    vec4 light = ramp * ramp * (3.0 - 2.0 * ramp);
    // A pixel on a side that does not fade is covered in part already.
    light = mix(light, vec4(1.0), step(1e8, steepness));
    return vec4(colour.rgb * pow(max(light.x * light.y * light.z * light.w, 1e-12), power), colour.a);
}
