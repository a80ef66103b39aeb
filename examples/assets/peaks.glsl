// Draws peaks.png: fragloom render peaks.glsl --alpha --dialect webgl --supersample 2 -o peaks.png
precision highp float;
uniform vec2 u_resolution;

float hash(vec2 p) {
    vec3 q = fract(p.xyx * vec3(0.1371, 0.2917, 0.4133));
    q += dot(q, q.yzx + 27.31);
    return fract((q.x + q.z) * q.y);
}

float bumps(vec2 p) {
    vec2 cell = floor(p), f = smoothstep(0.0, 1.0, p - cell), step = vec2(0.0, 1.0);
    return mix(mix(hash(cell), hash(cell + step.yx), f.x), mix(hash(cell + step), hash(cell + 1.0), f.x), f.y);
}

float crags(vec2 p) {
    float sum = 0.0, weight = 0.5;
    for (int octave = 0; octave < 7; octave++) {
        sum += weight * (1.0 - abs(2.0 * bumps(p) - 1.0));
        p = p * 2.07 + 11.3;
        weight *= 0.46;
    }
    return sum;
}

void main() {
    vec2 p = gl_FragCoord.xy / u_resolution.y;
    vec4 colour = vec4(0.0);
    for (int range = 0; range < 3; range++) {
        float near = float(range) / 2.0, valley = 0.45 + 0.75 * smoothstep(0.05, 0.8, abs(p.x - 1.0 + 0.1 * near));
        float top = 0.29 + valley * mix(0.27, 0.09, near) * crags(vec2(p.x * (2.2 + near), 7.0 + 5.0 * near));
        vec2 slope = vec2(p.x * 9.0 + 3.0 * crags(p * 5.0), p.y * 5.0) + 9.0 * near;
        float lit = smoothstep(-0.02, 0.04, crags(slope) - crags(slope + vec2(0.04, 0.0)));
        float snow = smoothstep(0.13, 0.0, top - p.y + 0.1 * crags(slope * 2.0) - 0.05) * (1.0 - near);
        vec3 rock = mix(vec3(0.07, 0.12, 0.19), vec3(0.01, 0.025, 0.045), near);
        if (p.y < top) colour = vec4(mix(rock, vec3(0.36, 0.52, 0.6), snow * (0.2 + 0.7 * lit)), 1.0);
    }
    float tree = floor(p.x * 150.0), height = 0.035 * hash(vec2(tree, 1.0)) * smoothstep(0.15, 0.7, abs(p.x - 0.95));
    if (p.y < 0.305 + height * (1.0 - abs(2.0 * fract(p.x * 150.0) - 1.0))) colour = vec4(0.004, 0.012, 0.02, 1.0);
    gl_FragColor = colour;
}
