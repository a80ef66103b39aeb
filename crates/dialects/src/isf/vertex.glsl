in vec2 position;
out vec2 isf_FragNormCoord;

void isf_vertShaderInit() {
    gl_Position = vec4(position, 0., 1.);
    isf_FragNormCoord = position * .5 + .5;
}
