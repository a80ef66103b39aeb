vec4 composite_over(vec4 source, vec4 backdrop) {
    return blend_over(backdrop, source);
}

vec4 composite_dest_over(vec4 source, vec4 backdrop) {
    return blend_dest_over(backdrop, source);
}

vec4 composite_lighten(vec4 source, vec4 backdrop) {
    return blend_lighten(backdrop, source);
}

vec4 composite_darken(vec4 source, vec4 backdrop) {
    return blend_darken(backdrop, source);
}

vec4 composite_add(vec4 source, vec4 backdrop) {
    return blend_add(backdrop, source);
}

vec4 composite_difference(vec4 source, vec4 backdrop) {
    return blend_difference(backdrop, source);
}

vec4 composite_multiply(vec4 source, vec4 backdrop) {
    return blend_multiply(backdrop, source);
}
