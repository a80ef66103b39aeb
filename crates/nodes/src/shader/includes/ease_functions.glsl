float ease_linear(float x) {
    return clamp(x, 0.0, 1.0);
}

float ease_quad(float x) {
    return vignette_quad(vec2(ease_linear(x))).x;
}

float ease_cubic(float x) {
    return vignette_cubic(vec2(ease_linear(x))).x;
}
