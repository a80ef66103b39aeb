vec4 lut_entry(sampler2D table, float place) {
    int index = int(place), row = textureSize(table, 0).x;
    return texelFetch(table, ivec2(index % row, index / row), 0);
}

vec4 lut_curves(vec4 colour, sampler2D table, float last, vec3 scale, vec3 offset) {
    vec3 place = clamp(colour.rgb * scale + offset, 0.0, last), first = min(floor(place), last - 1.0);
    vec3 below = vec3(lut_entry(table, first.r).r, lut_entry(table, first.g).g, lut_entry(table, first.b).b);
    vec3 next = first + 1.0;
    vec3 above = vec3(lut_entry(table, next.r).r, lut_entry(table, next.g).g, lut_entry(table, next.b).b);
    return vec4(mix(below, above, place - first), colour.a);
}

// Tetrahedral interpolation: a walk from a cell's darkest corner to its lightest, along the axis that the colour is
// furthest on first. Greys meet only the cube's own greys. Where two axes tie, the corner between has no weight.
vec4 lut_cube(vec4 colour, sampler3D table, float last, vec3 scale, vec3 offset, vec3 range, vec3 lowest) {
    vec3 place = clamp(colour.rgb * scale + offset, 0.0, last), first = min(floor(place), last - 1.0);
    vec3 along = place - first;
    float most = max(along.r, max(along.g, along.b)), least = min(along.r, min(along.g, along.b));
    float middle = along.r + along.g + along.b - most - least, cell = 1.0 / (last + 1.0);
    vec3 darkest = (first + 0.5) * cell, lightest = darkest + cell;
    vec3 sum = texture(table, darkest).rgb * (1.0 - most)
        + texture(table, mix(darkest, lightest, equal(along, vec3(most)))).rgb * (most - middle)
        + texture(table, mix(lightest, darkest, equal(along, vec3(least)))).rgb * (middle - least)
        + texture(table, lightest).rgb * least;
    return vec4(sum * range + lowest, colour.a);
}

vec4 lut_mix(vec4 own, vec4 looked_up, float amount) {
    return mix(own, looked_up, amount);
}
