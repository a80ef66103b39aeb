// A light that leaves a trail. The space bar wipes it, and `-D fade=0.9` shortens it.
#iChannel0 "self"
#iKeyboard
#iUniform float fade = 0.97 in { 0.8, 1.0 }
#iUniform color3 tint = color3(1.0, 0.5, 0.2)

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 place = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    vec2 light = 0.7 * vec2(sin(iTime * 2.0), sin(iTime * 3.0));
    vec3 trail = isKeyDown(Key_Space) ? vec3(0.0) : texelFetch(iChannel0, ivec2(fragCoord), 0).rgb * fade;
    fragColor = vec4(max(trail, tint * smoothstep(0.2, 0.0, distance(place, light))), 1.0);
}
