// A plain WebGL 2 Shadertoy player. `run(job)` gives milliseconds a frame.

const [ROUNDS, ENOUGH_MS] = [5, 600];
const canvas = document.createElement("canvas");
const gl = canvas.getContext("webgl2", { antialias: false, depth: false, alpha: false, preserveDrawingBuffer: true });
const BINDINGS = { sampler2D: gl.TEXTURE_2D, samplerCube: gl.TEXTURE_CUBE_MAP, sampler3D: gl.TEXTURE_3D };

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0., 1.); }`;
const HEADER = `#version 300 es
precision highp float; precision highp int; precision highp sampler3D;
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4]; uniform vec4 iMouse, iDate; uniform int iFrame;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
out vec4 result_; void mainImage(out vec4, in vec2);
void main() { vec4 colour; mainImage(colour, gl_FragCoord.xy); result_ = colour; }
`;

function link(common, { code, inputs }) {
  const channels = inputs.map((input, unit) => `uniform ${input?.kind ?? "sampler2D"} iChannel${unit};`).join("");
  const program = gl.createProgram();
  for (const [kind, text] of [
    [gl.VERTEX_SHADER, VERTEX],
    [gl.FRAGMENT_SHADER, [HEADER, channels, common, code].join("\n")],
  ]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error("it does not compile");
  return program;
}

function target([width, height]) {
  const [texture, framebuffer] = [gl.createTexture(), gl.createFramebuffer()];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, null);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  return { texture, framebuffer };
}

function upload({ kind, size: [width, height, depth], texels }) {
  const [texture, binding, bytes] = [gl.createTexture(), BINDINGS[kind], Uint8Array.fromBase64(texels)];
  const layout = [0, gl.RGBA, gl.UNSIGNED_BYTE, bytes];
  gl.bindTexture(binding, texture);
  if (kind === "sampler3D") gl.texImage3D(binding, 0, gl.RGBA8, width, height, depth, ...layout);
  for (let face = 0; kind !== "sampler3D" && face < depth; face++) {
    const place = kind === "samplerCube" ? gl.TEXTURE_CUBE_MAP_POSITIVE_X + face : binding;
    gl.texImage2D(place, 0, gl.RGBA8, width, height, ...layout, 4 * width * height * face);
  }
  gl.generateMipmap(binding);
  return texture;
}

function sampler([filter, wrap]) {
  const [made, near] = [gl.createSampler(), filter === "nearest" ? gl.NEAREST : gl.LINEAR];
  gl.samplerParameteri(made, gl.TEXTURE_MAG_FILTER, near);
  gl.samplerParameteri(made, gl.TEXTURE_MIN_FILTER, filter === "mipmap" ? gl.LINEAR_MIPMAP_LINEAR : near);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
    gl.samplerParameteri(made, axis, wrap === "repeat" ? gl.REPEAT : gl.CLAMP_TO_EDGE);
  }
  return made;
}

function prepare(job, pass) {
  const program = link(job.common, pass);
  const at = (name) => gl.getUniformLocation(program, name);
  gl.useProgram(program);
  gl.uniform3f(at("iResolution"), ...job.size, 1);
  gl.uniform1f(at("iTimeDelta"), 1 / job.fps);
  gl.uniform1f(at("iFrameRate"), job.fps);
  gl.uniform1f(at("iSampleRate"), 44100);
  const inputs = pass.inputs.map((input, unit) => {
    gl.uniform1i(at(`iChannel${unit}`), unit);
    gl.uniform3fv(at(`iChannelResolution[${unit}]`), input?.size ?? [0, 0, 0]);
    return input && { ...input, sampler: sampler(input.sampling), texture: input.pass ? null : upload(input) };
  });
  const targets = pass.name === "Image" ? [{ framebuffer: null }] : [target(job.size), target(job.size)];
  return { name: pass.name, program, inputs, targets, clock: ["iTime", "iFrame", "iDate"].map(at) };
}

function draw(passes, frame, fps) {
  for (const { program, inputs, targets, clock } of passes) {
    gl.useProgram(program);
    gl.uniform1f(clock[0], frame / fps);
    gl.uniform1i(clock[1], frame);
    gl.uniform4f(clock[2], 1970, 0, 1, frame / fps);
    inputs.forEach((input, unit) => {
      const [binding, drawn] = [BINDINGS[input?.kind ?? "sampler2D"], passes.find(({ name }) => name === input?.pass)];
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(binding, drawn?.targets[0].texture ?? input?.texture ?? null);
      gl.bindSampler(unit, input?.sampler ?? null);
      if (drawn && input.sampling[0] === "mipmap") gl.generateMipmap(binding);
    });
    gl.bindFramebuffer(gl.FRAMEBUFFER, targets.reverse()[0].framebuffer);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
  gl.flush();
}

globalThis.run = (job) => {
  [canvas.width, canvas.height] = job.size;
  gl.viewport(0, 0, ...job.size);
  gl.getExtension("EXT_color_buffer_float");
  gl.getExtension("OES_texture_float_linear");
  const passes = job.passes.map((pass) => prepare(job, pass));
  let frame = 0;
  const round = (frames) => {
    const began = performance.now();
    for (let left = frames; left > 0; left--) draw(passes, frame++, job.fps);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    if (gl.getError()) throw new Error("it does not draw");
    return (performance.now() - began) / frames;
  };
  round(2);
  const [began, times] = [performance.now(), []];
  while (times.length < ROUNDS && performance.now() - began < ENOUGH_MS) times.push(round(job.frames));
  return Math.min(...times);
};
