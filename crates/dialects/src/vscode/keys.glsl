// Whether each key is held, was pressed on this frame, is toggled, and was released on this frame.
void mainImage(out vec4 states, vec2 pixel) {
    int key = int(pixel.x);
    for (int row = 0; row < 3; row++) states[row] = texelFetch(iChannel0, ivec2(key, row), 0).r;
    states.a = max(texelFetch(iChannel1, ivec2(key, 0), 0).r, states.g) * (1. - states.r);
}
