
// Light that falls on a model's back, scattered on its way to the front.

uniform mat4 pv_matrix;
// The light that enters each back face, and that face's distance from the eye.
uniform sampler2D backface_data;

// Three numbers from 0 to 1, by the PCG hash (Jarzynski and Olano, "Hash Functions for GPU Rendering").
vec3 next_numbers(inout uint seed) {
    vec3 numbers;
    for (int lane = 0; lane < 3; lane++) {
        uint state = seed * 747796405u + 2891336453u;
        uint word = (state ^ (state >> (4u + (state >> 28u)))) * 277803737u;
        seed = word ^ (word >> 22u);
        numbers[lane] = float(seed) * (1.0 / 4294967296.0);
    }
    return numbers;
}

vec4 back_face_at(vec4 clip) {
    return textureLod(backface_data, clip.xy * (0.5 / clip.w) + 0.5, 0.0);
}

// The glow that reaches a point `range` from the eye, and the share of its opacity that the point keeps.
vec4 light_through(Surface surface, float range, float half_depth) {
    vec4 clip = pv_matrix * vec4(surface.position, 1.0), sum = back_face_at(clip);
    float thickness = sum.w - range;
    if (thickness <= 0.0) {
        return vec4(0.0);
    }
    // The mean of a Gaussian cloud of points round the back face. Very thin and very thick parts need few.
    float haze = thickness / (5.0 * half_depth), middling = clamp(haze, 0.01, 0.99), count = 1.0;
    vec4 centre = pv_matrix * vec4(surface.position - surface.to_eye * thickness, 1.0);
    uint seed = uint(gl_FragCoord.y) * uint(textureSize(backface_data, 0).x) + uint(gl_FragCoord.x);
    for (int pairs = int(round(1000.0 * middling * (1.0 - middling))); pairs > 0; pairs--) {
        vec3 reach = thickness * haze * sqrt(-2.0 * log(next_numbers(seed)));
        vec3 angle = radians(360.0) * next_numbers(seed);
        vec4 one = back_face_at(centre - mat3x4(pv_matrix) * (reach * sin(angle)));
        vec4 other = back_face_at(centre - mat3x4(pv_matrix) * (reach * cos(angle)));
        vec2 is_behind = vec2(greaterThan(vec2(one.w, other.w), vec2(range)));
        sum += one * is_behind.x + other * is_behind.y;
        count += is_behind.x + is_behind.y;
    }
    float passed = exp2((range - sum.w / count) / half_depth);
    return vec4(sum.rgb / count * passed * (1.0 - passed), 1.0 - pow(passed, 5.0));
}
