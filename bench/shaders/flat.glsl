// So cheap that anything the engine adds would show.
void mainImage(out vec4 colour, in vec2 pixel) {
    colour = vec4(pixel * 0.001, fract(iTime), 1.0);
}
