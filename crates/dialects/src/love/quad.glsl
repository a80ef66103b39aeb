// The attributes and transforms of a picture that is drawn over the whole screen.
uniform vec4 ConstantColor;
in vec2 position;
vec4 VertexTexCoord = vec4(.5 + vec2(.5, -.5) * position, 0., 1.);
vec4 VertexPosition = vec4(VertexTexCoord.xy * love_ScreenSize.xy, 0., 1.);
vec4 VertexColor = vec4(1.);
mat4 ViewSpaceFromLocal = mat4(1.);
mat3 ViewNormalFromLocal = mat3(1.);
mat4 ClipSpaceFromView = mat4(2. / love_ScreenSize.x, 0., 0., 0., 0., -2. / love_ScreenSize.y, 0., 0.,
                              0., 0., -.1, 0., -1., 1., 0., 1.);
mat4 ClipSpaceFromLocal = ClipSpaceFromView;
