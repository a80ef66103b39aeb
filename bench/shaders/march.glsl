// A ray marcher of the usual kind: the scene turns with time inside the distance function.
mat2 turn(float angle) {
    return mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
}

float scene(vec3 p) {
    p.xz *= turn(iTime * 0.3);
    p.xy *= turn(iTime * 0.2);
    float box = length(max(abs(p) - 0.6, 0.0)) - 0.1;
    return max(box, 0.8 + 0.05 * sin(iTime) - length(p));
}

void mainImage(out vec4 colour, in vec2 pixel) {
    vec3 ray = normalize(vec3((pixel - 0.5 * iResolution.xy) / iResolution.y, 1.0)), p = vec3(0.0, 0.0, -3.0);
    int steps = 0;
    for (; steps < 48; steps++) {
        float gap = scene(p);
        if (gap < 0.002 || gap > 5.0) break;
        p += ray * gap;
    }
    colour = vec4(vec3(0.9, 0.6, 0.4) * float(steps) / 32.0, 1.0);
}
