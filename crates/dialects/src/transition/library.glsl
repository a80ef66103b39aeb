in vec2 fl_uv;
uniform float progress;
uniform vec2 fl_size;
float ratio = fl_size.x / fl_size.y;

// A picture of another shape is cropped to cover the target.
vec4 fl_covering(sampler2D picture, vec2 uv) {
    vec2 zoom = fl_size / vec2(textureSize(picture, 0));
    return texture(picture, (uv - .5) * (zoom / max(zoom.x, zoom.y)) + .5);
}

vec4 getFromColor(vec2 uv) { return fl_covering(fl_from, uv); }
vec4 getToColor(vec2 uv) { return fl_covering(fl_to, uv); }
