// A plain LÖVE shader. mosaic.glsl extends it.
vec4 effect(vec4 colour, Image picture, vec2 uv, vec2 pixel) {
    vec4 texel = Texel(picture, uv);
    number grey = dot(texel.rgb, vec3(0.3, 0.59, 0.11));
    return vec4(grey * vec3(1.0, 0.85, 0.6), texel.a) * colour;
}
