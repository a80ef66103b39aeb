// Sways whatever it draws, and lights it from a lamp at a place on the screen.
extern number time;
extern vec2 lamp;

#ifdef VERTEX
vec4 position(mat4 transform_projection, vec4 vertex_position) {
    vertex_position.x += 14.0 * sin(2.0 * time + vertex_position.y / 40.0);
    return transform_projection * vertex_position;
}
#endif

#ifdef PIXEL
vec4 effect(vec4 color, Image image, vec2 texture_coords, vec2 screen_coords) {
    number light = 0.25 + 1.0 / (1.0 + pow(distance(screen_coords, lamp) / 220.0, 2.0));
    return Texel(image, texture_coords) * color * vec4(vec3(light), 1.0);
}
#endif
