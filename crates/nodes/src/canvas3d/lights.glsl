
#ifdef LIGHT_ROOM
uniform mat4 lights[LIGHT_ROOM];

mat4 fragloom_light(int index) {
    return lights[index];
}
#else
uniform sampler2D light_table;

mat4 fragloom_light(int index) {
    return mat4(
        texelFetch(light_table, ivec2(0, index), 0), texelFetch(light_table, ivec2(1, index), 0),
        texelFetch(light_table, ivec2(2, index), 0), texelFetch(light_table, ivec2(3, index), 0));
}
#endif
