// Adds scanlines and dark corners to a Shadertoy shader, without editing it.
//   fragloom render scanlines.glsl -o scanlines.png
#include "rings.glsl"

void mainImage@after(inout vec4 fragColor, in vec2 fragCoord) {
    vec2 fromCentre = fragCoord / iResolution.xy - 0.5;
    fragColor.rgb *= 1.0 - 1.5 * dot(fromCentre, fromCentre);
    fragColor.rgb *= mod(fragCoord.y, 4.0) < 2.0 ? 1.0 : 0.6;
}
