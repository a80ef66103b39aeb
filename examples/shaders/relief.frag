${HEADER}
// Lights the child's green channel as a height, tinted by its blue channel.
in vec2 coord;
out vec4 color;
uniform sampler2D texture0;
uniform vec3 ground, warm, cool;

void main() {
    vec4 field = texture(texture0, coord);
    vec3 normal = normalize(vec3(-22.0 * dFdx(field.g), -22.0 * dFdy(field.g), 1.0));
    float light = max(dot(normal, normalize(vec3(-0.5, 0.6, 0.7))), 0.0);
    vec3 paint = mix(ground, mix(cool, warm, smoothstep(0.3, 0.7, field.b)), smoothstep(0.08, 0.24, field.g));
    color = vec4(paint * (0.2 + light) + 0.4 * pow(light, 40.0) * field.g * 4.0, 1.0);
}
