// A long loop with nothing in it that is the same for every pixel.
void mainImage(out vec4 colour, in vec2 pixel) {
    vec2 c = (pixel - 0.5 * iResolution.xy) / iResolution.y * 2.4 - vec2(0.6 + 0.01 * iTime, 0.0), z = c;
    float count = 0.0;
    while (count < 64.0 && dot(z, z) < 4.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        count++;
    }
    colour = vec4(0.5 + 0.5 * cos(count * 0.2 + vec3(0.0, 0.6, 1.0)), 1.0);
}
