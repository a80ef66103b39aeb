precision highp float;
uniform vec2 u_resolution;
uniform float u_time;

void main() {
    vec2 p = (gl_FragCoord.xy / u_resolution.y - 0.5) * mat2(cos(u_time), sin(u_time), -sin(u_time), cos(u_time));
    gl_FragColor = vec4(0.5 + 0.5 * sin(length(p) * vec3(20.0, 23.0, 26.0) + p.x * 9.0), 1.0);
}
