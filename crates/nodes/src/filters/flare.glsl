// The shapes and constants of the ghosts and streaks are those of Flitter's flare.

const float FLARE_TILE = 8.0;

vec4 flare_bright(vec4 colour, float threshold) {
    return colour * smoothstep(0.0, 1.0, luminance(colour.rgb) - threshold);
}

// The mean of `flare_bright` over bilinear samples anywhere in a block of four pixels, by Gauss's two-point rule.
vec4 flare_bright_block(vec4 a, vec4 b, vec4 c, vec4 d, float threshold) {
    const float near = 0.21132487, far = 1.0 - near;
    vec4 ab = mix(a, b, near), ba = mix(a, b, far), cd = mix(c, d, near), dc = mix(c, d, far);
    return 0.25 * (flare_bright(mix(ab, cd, near), threshold) + flare_bright(mix(ab, cd, far), threshold)
        + flare_bright(mix(ba, dc, near), threshold) + flare_bright(mix(ba, dc, far), threshold));
}

// `place` is the scale and the offset of the texture's coordinates. `repeats` is 1 along an axis that repeats.
vec3 flare_read(sampler2D bright, vec4 place, vec2 repeats, vec2 at) {
    return textureLod(bright, (at - floor(at) * repeats) * place.xy + place.zw, 0.0).rgb;
}

// Six bands from violet to red, whose weights add up to white.
const vec3 FLARE_BANDS[6] = vec3[](
    vec3(0.1, 0.0, 0.3), vec3(0.0, 0.0, 0.5), vec3(0.0, 0.25, 0.2),
    vec3(0.0, 0.5, 0.0), vec3(0.4, 0.25, 0.0), vec3(0.5, 0.0, 0.0)
);

// A ghost is the picture scaled about its centre, through a lens. `lens` is the distortion and the scale. This gives the
// offset from the centre that a pixel shows, and how strongly.
vec3 flare_source(vec2 coord, vec2 size, vec2 lens) {
    vec2 from_centre = coord - 0.5;
    // As a share of the way to a corner.
    float radius = max(2.0 * length(from_centre * size) / length(size), 1e-4);
    float source_radius = (1.0 - pow(max(1.0 - radius, 1e-9), lens.x)) / lens.y;
    float fade = clamp(source_radius, 0.0, 1.0);
    return vec3(from_centre * (source_radius / radius), 1.0 - fade * fade);
}

// Each band has its own scale.
vec2 flare_band_at(vec2 offset, int band, float aberration) {
    return 0.5 + offset * (1.0 + (0.05 * float(band) - 0.125) * aberration);
}

// `form` is the distortion, the scale, the gain and the aberration.
vec3 flare_lens(sampler2D bright, vec4 place, vec2 repeats, vec2 coord, vec2 size, vec4 form) {
    vec3 source = flare_source(coord, size, form.xy), sum = vec3(0.0);
    for (int band = 0; band < 6; band++) {
        sum += flare_read(bright, place, repeats, flare_band_at(source.xy, band, form.w)) * FLARE_BANDS[band];
    }
    return sum * (source.z * form.z);
}

// The mean over some places along a texel's diagonal, so that a small light cannot slip between texels. `spread` is the
// step between them, and their number.
vec3 flare_ghost(sampler2D bright, vec4 place, vec2 repeats, vec2 coord, vec2 size, vec4 form, vec3 spread) {
    vec3 sum = vec3(0.0);
    float last = 0.5 * (spread.z - 1.0), tap = -last;
    do {
        sum += flare_lens(bright, place, repeats, coord + tap * spread.xy, size, form);
    } while (++tap <= last);
    return sum / spread.z;
}

// `ring` is the radius, the number of taps and each one's gain; `turn` is the rotation between taps.
vec3 flare_halo(sampler2D bright, vec4 place, vec2 repeats, vec2 coord, vec4 ring, vec2 turn) {
    vec3 sum = vec3(0.0);
    vec2 direction = vec2(1.0, 0.0);
    for (float tap = 0.0; tap < ring.z; tap++) {
        sum += flare_read(bright, place, repeats, coord + direction * ring.xy);
        direction = mat2(turn.x, turn.y, -turn.y, turn.x) * direction;
    }
    return sum * ring.w;
}

vec4 flare_glow(vec4 sum, vec3 part) {
    return vec4(sum.rgb + part, 1.0);
}

// The largest of each channel in a tile.
vec4 flare_peak(sampler2D picture, vec2 tile, vec2 texel) {
    vec2 first = (floor(tile) * FLARE_TILE + 0.5) * texel;
    vec4 peak = vec4(-65504.0);
    for (float y = 0.0; y < FLARE_TILE; y++) {
        for (float x = 0.0; x < FLARE_TILE; x++) {
            peak = max(peak, textureLod(picture, first + vec2(x, y) * texel, 0.0));
        }
    }
    return peak;
}

// The largest of each channel at the four ends of a cross, whose arms are `a` and `b`.
vec3 flare_cross(sampler2D picture, vec2 at, vec2 a, vec2 b) {
    return max(
        max(textureLod(picture, at + a, 0.0).rgb, textureLod(picture, at - a, 0.0).rgb),
        max(textureLod(picture, at + b, 0.0).rgb, textureLod(picture, at - b, 0.0).rgb));
}

vec3 flare_upright(sampler2D picture, vec2 at, vec2 arm) {
    return flare_cross(picture, at, vec2(arm.x, 0.0), vec2(0.0, arm.y));
}

vec3 flare_diagonal(sampler2D picture, vec2 at, vec2 arm) {
    return flare_cross(picture, at, arm, vec2(arm.x, -arm.y));
}

// The first and the last tap, upright and diagonal, that can be over the threshold for any pixel of a tile. A run of
// taps as long as a tile falls in two tiles along each axis. `form` is the two numbers of taps, the threshold and gain.
vec4 flare_spans(sampler2D peaks, vec2 coord, vec2 tile, vec4 form) {
    vec4 spans = vec4(form.x, 0.0, form.y, 0.0);
    vec3 near = textureLod(peaks, coord, 0.0).rgb;
    for (float run = 0.0; run * FLARE_TILE < form.x; run++) {
        vec3 far = flare_upright(peaks, coord, (run + 1.0) * tile);
        if (luminance(max(near, far)) > form.z) spans.xy = vec2(min(spans.x, run * FLARE_TILE), (run + 1.0) * FLARE_TILE);
        near = far;
    }
    near = textureLod(peaks, coord, 0.0).rgb;
    for (float run = 0.0; run * FLARE_TILE < form.y; run++) {
        vec3 far = flare_diagonal(peaks, coord, (run + 1.0) * tile);
        vec3 beside = max(flare_diagonal(peaks, coord, (run + vec2(0.0, 1.0)) * tile), flare_diagonal(peaks, coord, (run + vec2(1.0, 0.0)) * tile));
        if (luminance(max(max(near, far), beside)) > form.z) spans.zw = vec2(min(spans.z, run * FLARE_TILE), (run + 1.0) * FLARE_TILE);
        near = far;
    }
    return min(spans, form.xxyy);
}

vec3 flare_tap(vec3 colour, float left, float threshold) {
    return flare_bright(vec4(colour, 1.0), threshold).rgb * (left * left);
}

vec3 flare_streaks(sampler2D picture, vec2 coord, vec2 texel, vec4 spans, vec4 form) {
    vec2 per_tap = 1.0 / max(form.xy, 1e-9);
    vec3 upright = vec3(0.0), diagonal = vec3(0.0);
    for (float tap = spans.x; tap < spans.y; tap++) {
        upright += flare_tap(flare_upright(picture, coord, tap * texel), 1.0 - tap * per_tap.x, form.z);
    }
    for (float tap = spans.z; tap < spans.w; tap++) {
        diagonal += flare_tap(flare_diagonal(picture, coord, tap * texel), 1.0 - tap * per_tap.y, form.z);
    }
    return max(upright * per_tap.x, diagonal * per_tap.y) * form.w;
}

vec4 flare_sum(vec4 glow, vec3 streaks) {
    return vec4(glow.rgb + streaks, glow.a);
}
