/*{
    "ISFVSN": "2",
    "DESCRIPTION": "Rings that leave trails. To filter a picture, add an input of type image, and give it with -i FILE.",
    "INPUTS": [
        { "NAME": "centre", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1] },
        { "NAME": "tint", "TYPE": "color", "DEFAULT": [1, 0.5, 0.1, 1] },
        { "NAME": "decay", "TYPE": "float", "LABEL": "How much of the last frame stays", "DEFAULT": 0.9, "MIN": 0, "MAX": 1 }
    ],
    "PASSES": [{ "TARGET": "trails", "PERSISTENT": true, "FLOAT": true }]
}*/

void main() {
    vec2 place = (isf_FragNormCoord - centre) * RENDERSIZE / RENDERSIZE.y;
    float ring = smoothstep(0.9, 1.0, sin(length(place) * 40.0 - TIME * 4.0));
    gl_FragColor = vec4(max(tint.rgb * ring, IMG_THIS_PIXEL(trails).rgb * decay), 1.0);
}
