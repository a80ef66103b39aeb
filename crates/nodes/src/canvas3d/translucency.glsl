
// Light that falls on a model's back, scattered on its way to the front.
//
// The model and its constants are those of Jonathan Hogg's Flitter, so that its scenes look the same. By the
// Beer-Lambert law, a share T = 2^(-thickness / half_depth) of the light gets through. The front glows with T (1 - T) of
// it, and is see-through by T^5. The light is gathered from round the point opposite, by a Gaussian whose deviation is
// thickness^2 / (5 half_depth).
//
// Seen from the eye, that Gaussian is a round blur of the picture of the back faces. It is summed here over Vogel's
// sunflower spiral, with each tap at a radius that gives it an equal share of the Gaussian's weight.

const int BLUR_TAPS = 128;
const float GOLDEN_ANGLE = 2.39996323;
const float CLEAR_HALF_DEPTHS = 5.0;

// The deviation, in texture coordinates, of a Gaussian about a point.
vec2 apparent_deviation(mat4 projection, vec3 point, float deviation) {
    mat4 rows = transpose(projection);
    float perspective = dot(rows[3], vec4(point, 1.0));
    return 0.5 * deviation * vec2(length(rows[0].xyz), length(rows[1].xyz)) / perspective;
}

// A number from 0 to 1 with no likeness to those of nearby pixels. The multiplier is 2^32 over the golden ratio.
float scrambled(uvec2 pixel) {
    uint bits = pixel.x | pixel.y << 16u;
    for (int step = 0; step < 3; step++) {
        bits = (bits ^ bits >> 15u) * 2654435769u;
    }
    return float(bits) / exp2(32.0);
}

// The mean of `middle` and the back faces round `centre` that are further than `range` from the eye.
vec4 blurred_back(sampler2D back_faces, vec2 centre, vec4 middle, vec2 deviation, float range) {
    const mat2 TURN = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    // Each pixel starts the spiral at its own angle, so that the taps leave no pattern.
    float start = radians(360.0) * scrambled(uvec2(centre * vec2(textureSize(back_faces, 0))));
    vec2 heading = vec2(cos(start), sin(start));
    vec4 total = middle;
    float weight = 1.0;
    for (int tap = 0; tap < BLUR_TAPS; tap++) {
        // The Gaussian has exp(-radius^2 / 2) of its weight outside this radius.
        float radius = sqrt(-2.0 * log((float(tap) + 0.5) / float(BLUR_TAPS)));
        vec4 face = textureLod(back_faces, centre + heading * radius * deviation, 0.0);
        float counts = float(face.w > range);
        total += counts * face;
        weight += counts;
        heading = TURN * heading;
    }
    return total / weight;
}

// The glow that reaches a point `range` from the eye, and the share of its opacity that the point keeps. `centre` is
// its place in the picture of the back faces.
vec4 light_through(
    sampler2D back_faces, mat4 projection, vec2 centre, vec3 position, vec3 to_eye, float range, float half_depth
) {
    vec4 opposite = textureLod(back_faces, centre, 0.0);
    float thickness = max(opposite.w - range, 0.0);
    float spread = thickness * thickness / (CLEAR_HALF_DEPTHS * half_depth);
    vec2 deviation = apparent_deviation(projection, position - to_eye * thickness, spread);
    vec4 back = blurred_back(back_faces, centre, opposite, deviation, range);
    float through = thickness > 0.0 ? exp2((range - back.w) / half_depth) : 1.0;
    return vec4(back.rgb * through * (1.0 - through), 1.0 - pow(through, CLEAR_HALF_DEPTHS));
}
