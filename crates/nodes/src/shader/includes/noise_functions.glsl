// Kurt Spencer's OpenSimplex 2S, with the hash and the gradients of his GLSL version, which give Flitter's pattern.

// Turns the z axis on to a diagonal of the lattice.
const mat3 opensimplex2s_orthonormal_map = mat3(
    0.5 + sqrt(1.0 / 12.0), sqrt(1.0 / 12.0) - 0.5, -sqrt(1.0 / 3.0),
    sqrt(1.0 / 12.0) - 0.5, 0.5 + sqrt(1.0 / 12.0), -sqrt(1.0 / 3.0),
    vec3(sqrt(1.0 / 3.0)));

vec4 opensimplex2s_permute(vec4 hashes) {
    vec4 rest = mod(hashes, 289.0);
    return (34.0 * rest + 133.0) * rest;
}

// Of a hash below 48, three bits are signs, one picks the kind of gradient, and the rest an axis.
vec3 opensimplex2s_grad(float hash) {
    int bits = int(hash);
    vec3 signs = 2.0 * vec3(ivec3(bits, bits >> 1, bits >> 2) & 1) - 1.0;
    vec3 level = signs * vec3(notEqual(ivec3(bits >> 4), ivec3(0, 1, 2)));
    return (bits & 8) == 0 ? 3.59463177 * signs + 4.40250682 * level : 7.65372197 * level + 3.44026952 * cross(signs, level);
}

// The part of one lattice. Of each two opposite corners of a cell, only the nearer is in range.
float opensimplex2s_derivatives(vec4 seeds, vec3 point) {
    vec3 cell = floor(point), within = point - cell;
    float across = within.x + within.y + within.z;
    vec4 is_far = step(vec4(1.5, 0.5, 0.5, 0.5), across - vec4(0.0, 2.0 * within));
    // A column for each axis, and a row for each corner.
    mat3x4 corners;
    vec4 hashes = seeds;
    for (int axis = 0; axis < 3; axis++) {
        corners[axis] = cell[axis] + abs(is_far - vec4(equal(ivec4(-1, 0, 1, 2), ivec4(axis))));
        hashes = opensimplex2s_permute(hashes + corners[axis]);
    }
    float sum = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        vec3 offset = point - transpose(corners)[corner];
        float nearness = max(0.75 - dot(offset, offset), 0.0), squared = nearness * nearness;
        sum += squared * squared * dot(offset, opensimplex2s_grad(mod(hashes[corner], 48.0)));
    }
    return sum;
}

float opensimplex2s_lattices(vec4 seeds, vec3 point) {
    return opensimplex2s_derivatives(seeds, point) + opensimplex2s_derivatives(seeds, point + 144.5);
}

float opensimplex2s(vec4 seeds, vec3 point) {
    return opensimplex2s_lattices(seeds, (point.x + point.y + point.z) * (2.0 / 3.0) - point);
}

float opensimplex2s_improvexy(vec4 seeds, vec3 point) {
    return opensimplex2s_lattices(seeds, opensimplex2s_orthonormal_map * point);
}
