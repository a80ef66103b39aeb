// Linear light with premultiplied alpha, from encoded sRGB with straight alpha.
vec4 fl_linear(vec4 fl_encoded) {
    vec4 fl_in = clamp(fl_encoded, 0.0, 1.0);
    vec3 fl_curve = pow((fl_in.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(fl_curve, fl_in.rgb / 12.92, lessThanEqual(fl_in.rgb, vec3(0.04045))) * fl_in.a, fl_in.a);
}
