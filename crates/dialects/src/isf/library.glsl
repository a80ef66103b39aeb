uniform vec2 RENDERSIZE;
uniform float TIME;
uniform int FRAMEINDEX;
uniform float fl_time_delta;
float TIMEDELTA = FRAMEINDEX == 0 ? 0. : fl_time_delta;
// Its months count from 1.
uniform vec4 fl_date;
vec4 DATE = fl_date + vec4(0., 1., 0., 0.);

vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_PIXEL(sampler2D image, vec2 pixel) { return texture(image, pixel / IMG_SIZE(image)); }
// Effects that were converted from Shadertoy pass a bias.
vec4 IMG_PIXEL(sampler2D image, vec2 pixel, float bias) { return texture(image, pixel / IMG_SIZE(image), bias); }
