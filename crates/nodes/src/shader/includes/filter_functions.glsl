const int SpectrumSize = 6;
const vec3 SpectrumWeights[6] = FLARE_BANDS;

vec4 filter_blur(sampler2D picture, vec2 at, int radius, float deviation, vec2 step) {
    vec4 sum = vec4(0.0);
    float total = 0.0;
    for (int tap = -max(radius, 0); tap <= max(radius, 0); tap++) {
        float weight = tap == 0 ? 1.0 : exp(float(tap * tap) / (-2.0 * deviation * deviation));
        sum += weight * textureLod(picture, at + float(tap) * step, 0.0);
        total += weight;
    }
    return sum / total;
}

vec3 filter_adjust(vec3 colour, float exposure, float contrast, float brightness, float shadows, float highlights) {
    vec2 gain_and_lift = vec2(exp2(exposure) * contrast, brightness + 0.5 - 0.5 * contrast);
    return adjust_shadows_and_highlights(adjust_levels(vec4(colour, 1.0), gain_and_lift), vec2(shadows, highlights)).rgb;
}

vec3 filter_lens_ghost(
    sampler2D picture, vec2 at, vec2 size, float distortion, float scale, float threshold, float dimming, float aberration
) {
    vec3 source = flare_source(at, size, vec2(distortion, scale)), sum = vec3(0.0);
    for (int band = 0; band < 6; band++) {
        vec4 colour = textureLod(picture, flare_band_at(source.xy, band, max(aberration, 0.0)), 0.0);
        sum += flare_bright(colour, threshold).rgb * FLARE_BANDS[band];
    }
    return sum * source.z * exp2(-dimming);
}

vec3 filter_lens_flare(sampler2D picture, vec2 at, vec2 size, float upright, float diagonal, float threshold, float dimming) {
    vec2 taps = vec2(upright, diagonal * sqrt(0.5)) * 0.5 * min(size.x, size.y);
    return flare_streaks(picture, at, 1.0 / size, vec4(0.0, taps.x, 0.0, taps.y), vec4(taps, threshold, exp2(-dimming)));
}

// One tap for each pixel of a circle.
vec3 filter_lens_halo(sampler2D picture, vec2 at, vec2 size, float radius, float threshold, float dimming) {
    float pixels = 0.5 * radius * min(size.x, size.y), taps = radians(360.0) * pixels;
    vec3 mean = vec3(0.0);
    for (float tap = 0.0; tap < taps; tap++) {
        vec2 offset = pixels * vec2(cos(tap / pixels), sin(tap / pixels));
        mean += flare_bright(textureLod(picture, at + offset / size, 0.0), threshold).rgb / taps;
    }
    return mean * exp2(-dimming);
}
