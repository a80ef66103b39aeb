extern number time;

vec4 effect(vec4 color, Image image, vec2 uv, vec2 pixel) {
    vec2 p = (pixel / love_ScreenSize.y - 0.5) * mat2(cos(time), sin(time), -sin(time), cos(time));
    return vec4(0.5 + 0.5 * sin(length(p) * vec3(20.0, 23.0, 26.0) + p.x * 9.0), 1.0) * color;
}
