in vec2 fl_uv;

// The playground's inputs. Its colours are spread over two triangles, which meet from bottom right to top left.
uniform vec4 corners[4];
vec2 vTexcoord = fl_uv;
vec4 vColour = fl_uv.x + fl_uv.y < 1.
    ? corners[0] + fl_uv.x * (corners[1] - corners[0]) + fl_uv.y * (corners[2] - corners[0])
    : corners[3] + (1. - fl_uv.x) * (corners[2] - corners[3]) + (1. - fl_uv.y) * (corners[1] - corners[3]);

// GLSL Sandbox's, before any panning or zooming.
uniform vec2 fl_surface_size;
vec2 surfacePosition = (fl_uv - .5) * fl_surface_size;

// glslViewer's, for its flat quad.
vec4 v_position = vec4(fl_uv * 2. - 1., 0., 1.);
vec4 v_color = vec4(1.);
vec3 v_normal = vec3(0., 0., 1.);
