// Draws ISF effects and GL Transitions with their own players. `run(job)` gives each one's pixels, or its error.
// It must be bundled with the packages that it imports.

import createTransition from "gl-transition";
import transitions from "gl-transitions";
import { Renderer } from "interactive-shader-format";

const TARGETS_FIRST_UNIT = 16;
const RealDate = Date;

function canvasOf(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

function picture({ size, pixels }) {
  const canvas = canvasOf(...size);
  const bytes = new Uint8ClampedArray(Uint8Array.fromBase64(pixels));
  canvas.getContext("2d").putImageData(new ImageData(bytes, ...size), 0, 0);
  return canvas;
}

// The player shows a pass's target to later passes a frame late, and gives passes with one target a buffer each.
function mendPasses(gl, renderer) {
  const { passes } = renderer.model;
  for (const pass of passes) pass.buffer = passes.find((first) => first.target === pass.target).buffer;
  const buffers = [...new Set(passes.filter((pass) => pass.target).map((pass) => pass.buffer))];
  const setValue = renderer.setValue.bind(renderer);
  const drawArrays = gl.drawArrays.bind(gl);
  let drawn;
  renderer.renderBuffers = [];
  renderer.setValue = (name, value) => {
    if (name === "PASSINDEX") drawn = passes[value];
    setValue(name, value);
  };
  gl.drawArrays = (...given) => {
    if (!drawn) return drawArrays(...given);
    for (const [index, buffer] of buffers.entries()) {
      gl.activeTexture(gl.TEXTURE0 + TARGETS_FIRST_UNIT + index);
      gl.bindTexture(gl.TEXTURE_2D, buffer.readTexture().texture);
      gl.uniform1i(renderer.program.getUniformLocation(buffer.name), TARGETS_FIRST_UNIT + index);
      setValue(`_${buffer.name}_imgSize`, [buffer.width, buffer.height]);
      setValue(`_${buffer.name}_imgRect`, [0, 0, 1, 1]);
    }
    gl.activeTexture(gl.TEXTURE0 + TARGETS_FIRST_UNIT - 1);
    drawArrays(...given);
    drawn.buffer.flip();
    drawn = undefined;
  };
}

// The player cuts a place short at its first comma, and divides one in pixels by the size of the pass, not the image.
function withMendedPixels(fragment) {
  return fragment
    .replace("*/", "*/\n#define IMG_AT(image, size, place) texture2D(image, (place) / size)\n")
    .replace(/\bIMG_NORM_PIXEL\b/g, "texture2D")
    .replace(/\bIMG_PIXEL\s*\(\s*(\w+)\s*,/g, "IMG_AT($1, _$1_imgSize,");
}

// The player makes textures only for inputs, so imported pictures are listed as those.
function withImportsAsInputs(fragment) {
  const [start, end] = [fragment.indexOf("/*") + 2, fragment.indexOf("*/")];
  if (!fragment.slice(start, end).includes("IMPORTED")) return fragment;
  const { IMPORTED, INPUTS = [], ...rest } = JSON.parse(fragment.slice(start, end));
  const names = Array.isArray(IMPORTED) ? IMPORTED.map(({ NAME }) => NAME) : Object.keys(IMPORTED);
  const header = { ...rest, INPUTS: [...INPUTS, ...names.map((NAME) => ({ NAME, TYPE: "image" }))] };
  return `/*${JSON.stringify(header)}${fragment.slice(end)}`;
}

function drawIsf(gl, effect, job) {
  const began = new RealDate(job.date).getTime();
  let now = began;
  globalThis.Date = class extends RealDate {
    constructor() {
      super(now);
    }
    static now = () => now;
  };
  const renderer = new Renderer(gl);
  const fragment = job.isMended ? withMendedPixels(withImportsAsInputs(effect.fragment)) : effect.fragment;
  renderer.loadSource(fragment, effect.vertex);
  if (!renderer.valid) throw renderer.error;
  if (job.isMended) mendPasses(gl, renderer);
  for (const [name, value] of Object.entries(effect.values)) renderer.setValue(name, value);
  const images = Object.entries(effect.images).map(([name, image]) => [name, picture(job.pictures[image])]);
  for (let frame = 0; frame <= job.frame; frame++) {
    now = began + (1000 * frame) / job.fps;
    // Drawing hands out texture units from 0 again, so the images take the units after the passes' own.
    renderer.contextState.textureIndex = job.isMended ? 0 : renderer.model.passes.length;
    renderer.program.use();
    for (const [name, image] of images) renderer.setValue(name, image);
    gl.activeTexture(gl.TEXTURE0 + TARGETS_FIRST_UNIT - 1);
    renderer.draw(gl.canvas);
  }
}

function drawTransition(gl, effect, job) {
  const texture = (image) => ({
    shape: job.pictures[image].size,
    bind(unit) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, picture(job.pictures[image]));
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T])
        gl.texParameteri(gl.TEXTURE_2D, axis, gl.CLAMP_TO_EDGE);
      return unit;
    },
  });
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, -1, 3, 3, -1]), gl.STATIC_DRAW);
  const known = { ...transitions.find(({ name }) => name === effect.name), glsl: effect.fragment };
  const { from, to, ...others } = Object.fromEntries(
    Object.entries(effect.images).map(([name, image]) => [name, texture(image)]),
  );
  known.paramsTypes = {
    ...known.paramsTypes,
    ...Object.fromEntries(Object.keys(others).map((name) => [name, "sampler2D"])),
  };
  createTransition(gl, known).draw(effect.values.progress, from, to, ...job.size, others);
}

function pixelsOf(effect, job) {
  const gl = canvasOf(...job.size).getContext("webgl", { antialias: false });
  try {
    gl.getExtension("OES_texture_float");
    gl.getExtension("OES_texture_float_linear");
    (effect.isIsf ? drawIsf : drawTransition)(gl, effect, job);
    const pixels = new Uint8Array(job.size[0] * job.size[1] * 4);
    gl.readPixels(0, 0, ...job.size, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return { pixels: pixels.toBase64() };
  } catch (error) {
    return { error: String(error.message ?? JSON.stringify(error)) };
  } finally {
    gl.getExtension("WEBGL_lose_context").loseContext();
  }
}

globalThis.run = (job) => JSON.stringify(job.effects.map((effect) => pixelsOf(effect, job)));
