void imageOfMacro(out vec4 colourOfMacro) { mainImage(colourOfMacro, gl_FragCoord.xy); }
#undef mainImage
void mainImage(out vec4 colourOfMacro, in vec2) { imageOfMacro(colourOfMacro); }
