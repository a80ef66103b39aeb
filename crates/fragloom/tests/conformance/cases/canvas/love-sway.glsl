extern number time;
varying vec2 place;
#ifdef VERTEX
vec4 position(mat4 transform_projection, vec4 vertex_position) {
    place = vertex_position.xy;
    vertex_position.x += 9.0 * sin(time + vertex_position.y / 13.0);
    return transform_projection * vertex_position;
}
#endif
#ifdef PIXEL
vec4 effect(vec4 color, Image image, vec2 texture_coords, vec2 screen_coords) {
    vec4 pixel = Texel(image, texture_coords) * color;
    return vec4(pixel.r * fract(place.x / 50.0), pixel.g * screen_coords.y / love_ScreenSize.y, 0.5 * (pixel.b + texture_coords.y), pixel.a);
}
#endif
