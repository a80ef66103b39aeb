void mainImage(out vec4 colour, vec2 pixel) {
    vec2 p = (pixel / iResolution.y - 0.5) * mat2(cos(iTime), sin(iTime), -sin(iTime), cos(iTime));
    colour = vec4(0.5 + 0.5 * sin(length(p) * vec3(20.0, 23.0, 26.0) + p.x * 9.0), 1.0);
}
