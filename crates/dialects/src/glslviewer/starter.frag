// A light that leaves a trail. The text runs twice a frame: for the buffer, and then for the picture.
precision highp float;

uniform sampler2D u_doubleBuffer0;
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    float trail = texture2D(u_doubleBuffer0, gl_FragCoord.xy / u_resolution).r;
#ifdef DOUBLE_BUFFER_0
    vec2 place = (2.0 * gl_FragCoord.xy - u_resolution) / u_resolution.y;
    vec2 light = 0.7 * vec2(sin(u_time * 2.0), sin(u_time * 3.0));
    gl_FragColor = vec4(max(trail * 0.97, smoothstep(0.2, 0.0, distance(place, light))));
#else
    gl_FragColor = vec4(trail * trail, 0.7 * trail, sqrt(trail), 1.0);
#endif
}
