--[[ vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return not_a_shader; } ]]
local title = "it's \" [[ not a long string"
local shared = [[extern number amount;]]
local fade = love.graphics.newShader(shared .. [==[
  vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { int i[1]; return c * amount * c[i[0]]; }
]==])
local vertex = [[extern vec4 push; vec4 position(mat4 m, vec4 p) { return m * (p + push); }]]
local pixel = [[extern vec4 ink; vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return ink; }]]
effects.slide = love.graphics.newShader(pixel, vertex)
local table = { spare = [[extern vec4 glow; vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) { return glow; }]] }
local piece = [[vec4 effect(vec4 c, Image t, vec2 uv, vec2 p) {]]
