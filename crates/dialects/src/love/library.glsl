uniform vec4 love_ScreenSize;
uniform sampler2D MainTex;
vec4 VideoTexel(vec2 place) { return texture(MainTex, place); }
vec4 fl_canvas_coord = vec4(gl_FragCoord.x, love_ScreenSize.y - gl_FragCoord.y, gl_FragCoord.zw);
vec2 love_PixelCoord = fl_canvas_coord.xy;

vec3 gammaToLinearPrecise(vec3 c) { return mix(pow((max(c, 0.) + .055) / 1.055, vec3(2.4)), c / 12.92, step(c, vec3(.04045))); }
vec4 gammaToLinearPrecise(vec4 c) { return vec4(gammaToLinearPrecise(c.rgb), c.a); }
float gammaToLinearPrecise(float c) { return gammaToLinearPrecise(vec3(c)).r; }

vec3 linearToGammaPrecise(vec3 c) { return mix(1.055 * pow(max(c, 0.), vec3(1. / 2.4)) - .055, c * 12.92, step(c, vec3(.0031308))); }
vec4 linearToGammaPrecise(vec4 c) { return vec4(linearToGammaPrecise(c.rgb), c.a); }
float linearToGammaPrecise(float c) { return linearToGammaPrecise(vec3(c)).r; }

vec3 gammaToLinearFast(vec3 c) { return ((.305306 * c + .682171) * c + .012523) * c; }
vec4 gammaToLinearFast(vec4 c) { return vec4(gammaToLinearFast(c.rgb), c.a); }
float gammaToLinearFast(float c) { return gammaToLinearFast(vec3(c)).r; }

vec3 linearToGammaFast(vec3 c) { return max(1.055 * pow(max(c, 0.), vec3(1. / 2.4)) - .055, 0.); }
vec4 linearToGammaFast(vec4 c) { return vec4(linearToGammaFast(c.rgb), c.a); }
float linearToGammaFast(float c) { return linearToGammaFast(vec3(c)).r; }
