${HEADER}
// Draws a short, bright stroke for each spark, from where it was to where it is.
in vec2 coord;
out vec4 color;
uniform vec2 size;
uniform vec4 strokes[${int(count)}];
uniform vec3 colours[${int(count)}];

void main() {
    vec2 here = (coord - 0.5) * size / size.y;
    color = vec4(0.0, 0.0, 0.0, 1.0);
    for (int spark = 0; spark < strokes.length(); spark++) {
        vec2 from_start = here - strokes[spark].xy, along = strokes[spark].zw - strokes[spark].xy;
        vec2 away = from_start - along * clamp(dot(from_start, along) / (dot(along, along) + 1e-9), 0.0, 1.0);
        color.rgb += colours[spark] * smoothstep(0.005, 0.001, length(away));
    }
}
