extern number time;
extern Image mask;
extern vec3 tints[2] = vec3[2](vec3(1), vec3(1, .5, 0));
varying number height;
#ifdef VERTEX
vec4 position(mat4 transform, vec4 corner) {
    height = corner.y / love_ScreenSize.y;
    return transform * corner;
}
#endif
#ifdef PIXEL
vec4 effect(vec4 color, Image texture, vec2 uv, vec2 _) {
    return Texel(texture, uv) * texture2D(mask, uv) * color * vec4(tints[1], height + time);
}
#endif
