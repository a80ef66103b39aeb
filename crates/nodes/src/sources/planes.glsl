vec4 from_yuv(vec4 y, vec4 u, vec4 v, mat3 matrix, vec3 offset) {
    return vec4(offset + matrix[0].x * y.r + vec3(0.0, matrix[1].yz) * u.r + vec3(matrix[2].xy, 0.0) * v.r, 1.0);
}

vec4 with_alpha_plane(vec4 colour, vec4 alpha, float scale) {
    return vec4(colour.rgb, alpha.r * scale);
}

vec4 from_power(vec4 signal, float power) {
    return vec4(pow(max(signal.rgb, 1e-9), vec3(power)), signal.a);
}

vec4 from_logarithm(vec4 signal, float decades) {
    return vec4(pow(vec3(10.0), (signal.rgb - 1.0) * decades) * sign(signal.rgb), signal.a);
}

// The curves of BT.2100, where `white` nits become 1.
vec4 from_pq(vec4 signal, float white) {
    vec3 root = pow(max(signal.rgb, 1e-9), vec3(1.0 / 78.84375));
    vec3 ratio = max(root - 0.8359375, 1e-6) / (18.8515625 - 18.6875 * root);
    return vec4(pow(ratio, vec3(1.0 / 0.1593017578125)) * (10000.0 / white), signal.a);
}

// For a display of 1000 nits, with the system gamma taken a channel at a time.
vec4 from_hlg(vec4 signal, float white) {
    vec3 curve = (exp((signal.rgb - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    vec3 scene = mix(curve, signal.rgb * signal.rgb / 3.0, lessThanEqual(signal.rgb, vec3(0.5)));
    return vec4(pow(max(scene, 1e-12), vec3(1.2)) * (1000.0 / white), signal.a);
}

vec4 from_primaries(vec4 light, mat3 matrix) {
    return vec4(matrix * light.rgb, light.a);
}

// Light up to the knee stays as it is, and the rest is pressed into what is left. One gain for all keeps the hue.
vec4 tone_mapped(vec4 light) {
    const float knee = 0.6, room = 1.0 - knee;
    float peak = max(max(light.r, light.g), max(light.b, knee)), over = peak - knee;
    return vec4(max(light.rgb, 0.0) * ((knee + room * over / (over + room)) / peak), light.a);
}
