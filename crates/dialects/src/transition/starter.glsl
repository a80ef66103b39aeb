// `-i a.png -i b.png -D progress=0.5` shows it halfway, and `-i a.mp4 -i b.mp4 --join 1` joins two clips with it.
uniform float softness; // = 0.1; // The width of the edge: 0.01..1

vec4 transition(vec2 uv) {
    vec2 corner = vec2(ratio, 1.0) / 2.0;
    float from_centre = length((uv - 0.5) * 2.0 * corner) / length(corner);
    float edge = progress * (1.0 + softness);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - softness, edge, from_centre));
}
