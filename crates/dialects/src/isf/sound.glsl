// Each column is the mean of its share of the spectrum, or the sample of its share of the wave that is furthest from silence.
uniform sampler2D sound;
uniform vec2 RENDERSIZE;
out vec4 colour;

void main() {
    int row = is_spectrum ? 0 : 1;
    float share = float(textureSize(sound, 0).x) / RENDERSIZE.x, start = floor(gl_FragCoord.x) * share;
    int first = int(start), end = max(int(start + share), first + 1);
    float sum = 0., peak = 0.;
    for (int column = first; column < end; column++) {
        // With no sound, the texel is transparent.
        vec4 texel = texelFetch(sound, ivec2(column, min(row, textureSize(sound, 0).y - 1)), 0);
        float swing = (texel.r - 128. / 255.) * texel.a;
        sum += texel.r;
        peak = abs(swing) > abs(peak) ? swing : peak;
    }
    colour = vec4(vec3(is_spectrum ? sum / float(end - first) : .5 + peak), 1.);
}
