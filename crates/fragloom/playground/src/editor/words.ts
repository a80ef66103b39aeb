// The names that GLSL and each dialect give, with a few words on each.

export const GLSL_KEYWORDS = `attribute break case const continue default discard do else extern flat for highp if in
  inout layout lowp mediump out precision return struct switch uniform varying while`.split(/\s+/);

export const GLSL_TYPES = `void bool int uint float vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec3 uvec4 bvec2 bvec3 bvec4
  mat2 mat3 mat4 sampler2D sampler3D samplerCube number Image`.split(/\s+/);

export const SCENE_KEYWORDS =
  "and contextual else elif false for from func if import in let not null or true where xor".split(" ");

export const SCENE_NAMES: Record<string, string> = {
  time: "Seconds since the start",
  beat: "Beats since the start",
  delta: "Beats since the last frame",
  frame: "The frame's number",
  fps: "Frames a second",
  tempo: "Beats a minute",
  quantum: "Beats in a bar",
  clock: "The wall clock, in seconds",
};

const numbered = (stem: string, count: number, meaning: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${stem}${index}`, meaning]));

export const DIALECT_NAMES: Record<string, Record<string, string>> = {
  webgl: {
    gl_FragColor: "vec4: the colour of this pixel",
    vTexcoord: "vec2: from 0 at the bottom left to 1 at the top right",
    vColour: "vec4: the corner colours, blended",
    texture2D: "texture2D(picture, place): a picture's colour",
    texture1: "The second picture",
    texture2: "The third picture",
    width: "The first picture's width in pixels",
    height: "The first picture's height in pixels",
    width1: "The second picture's width in pixels",
    height1: "The second picture's height in pixels",
    u_time: "uniform float: seconds since the start",
    u_resolution: "uniform vec2: the size in pixels",
    u_mouse: "uniform vec2: the pointer in pixels",
  },
  shadertoy: {
    iResolution: "vec3: the size in pixels",
    iTime: "float: seconds since the start",
    iTimeDelta: "float: seconds since the last frame",
    iFrame: "int: the frame's number",
    iFrameRate: "float: frames a second",
    iMouse: "vec4: where the pointer was dragged to, then where it was pressed",
    iDate: "vec4: year, month, day and seconds",
    iChannelResolution: "vec3[4]: each channel's size",
    iChannelTime: "float[4]: each channel's place in its video or sound",
    ...numbered("iChannel", 4, "A channel's picture"),
  },
  love: {
    Texel: "Texel(image, place): an image's colour",
    love_ScreenSize: "vec4: the screen's width and height come first",
    love_PixelCoord: "vec2: this pixel, from the top left",
    MainTex: "The image that is being drawn",
  },
  flitter: {
    coord: "in vec2: from 0 at the bottom left to 1 at the top right",
    size: "uniform vec2: the size in pixels",
    time: "uniform float: seconds since the start",
    beat: "uniform float: beats since the start",
    last: "uniform sampler2D: the previous pass or frame",
    ...numbered("texture", 4, "uniform sampler2D: a child's picture"),
  },
  trial: {
    previous_pass: "uniform sampler2D: the first input",
    uv: "in vec2: from 0 at the bottom left to 1 at the top right",
  },
};

export const SHARED_NAMES: Record<string, string> = {
  gl_FragCoord: "vec4: this pixel, from the bottom left",
  call_next_method: "Runs the function that this one wraps",
};

export const SIGNATURES: Record<string, string> = {
  mix: "(a, b, share)",
  clamp: "(x, low, high)",
  step: "(edge, x)",
  smoothstep: "(from, to, x)",
  pow: "(x, power)",
  mod: "(x, period)",
  atan: "(y, x)",
  dot: "(a, b)",
  cross: "(a, b)",
  distance: "(a, b)",
  reflect: "(ray, normal)",
  texture: "(picture, place)",
  textureLod: "(picture, place, level)",
  texelFetch: "(picture, pixel, level)",
};
