// A Shadertoy project's passes and channels, which are in its manifest; and how a lone shader grows into more.

import { parse } from "smol-toml";
import type { App } from "../app";
import { folderOf, isBuiltIn, isManifest, isSound, isVideo, joined, relative, stemOf } from "../names";
import { server } from "../server";
import { type Content, type Input, type Sampler, sketchOf } from "./draft";
import { freeName } from "./files";

export const CHANNELS = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"] as const;
export const MAX_TEXTURES = 16;

export interface Channel extends Sampler {
  type: string;
  /** From the manifest's folder. */
  file?: string;
}

type Pass = { file?: string } & Partial<Record<(typeof CHANNELS)[number], Channel>>;

/** A channel of a pass, or with no pass, a lone shader's input. */
export interface Slot {
  pass?: string;
  index: number;
}

const BUFFER = `void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    fragColor = vec4(fragCoord / iResolution.xy, 0.0, 1.0);
}
`;
const CUBE = `void mainCubemap(out vec4 fragColor, in vec2 fragCoord, in vec3 origin, in vec3 direction) {
    fragColor = vec4(abs(direction), 1.0);
}
`;
const SOUND = `vec2 mainSound(int index, float time) {
    return vec2(0.2 * sin(6.2832 * 330.0 * time) * (1.0 - fract(time)));
}
`;

/** By the name of its table in the manifest: its title, and the code that a new one has. */
export const PASSES = new Map([
  ["common", { title: "Common", code: "// What is written here is a part of every pass.\n" }],
  ...["A", "B", "C", "D"].map((it) => [`buffer_${it.toLowerCase()}`, { title: `Buffer ${it}`, code: BUFFER }] as const),
  ["cube_a", { title: "Cube A", code: CUBE }],
  ["sound", { title: "Sound", code: SOUND }],
  ["image", { title: "Image", code: BUFFER }],
]);

/** Null while the manifest has a mistake. */
export function passesIn(manifest: string): Map<string, Pass> | null {
  try {
    return new Map(Object.entries(parse(manifest)).filter(([name]) => PASSES.has(name)) as [string, Pass][]);
  } catch {
    return null;
  }
}

export function canHavePasses({ draft, outline }: App): boolean {
  const isLoneToy = !/\.(fl|json)$/i.test(draft.entry) && outline.parts.some(({ dialect }) => dialect === "shadertoy");
  return isManifest(draft.entry) || isLoneToy;
}

/** A channel that reads a file of the served folder. */
export function channelOf(entry: string, { file, ...sampler }: Input): Channel {
  const own = isBuiltIn(file) ? file.replace(/^.*(?=built-in\/)/, "") : relative(folderOf(entry), file);
  if (own.startsWith("../")) throw new Error(`A project reads only from its own folder, and ${file} is not in it.`);
  return { type: isVideo(file) ? "video" : isSound(file) ? "music" : "texture", file: own, ...sampler };
}

/** Some changes to a manifest, which are made together. A lone shader gets one first. */
class Changes {
  private texts: Record<string, string | null> = {};
  private rest: Partial<Content> = {};
  private entry: string;
  private manifest: string;

  constructor(private app: App) {
    this.entry = app.draft.entry;
    this.manifest = app.work.textOf(this.entry) ?? "";
  }

  async make(reason: string, change: (changes: Changes) => Promise<void>): Promise<void> {
    const { work } = this.app;
    const { entry } = work.draft;
    const before = this.manifest;
    if (!isManifest(entry)) await this.grow();
    await change(this);
    if (work !== this.app.work || (isManifest(entry) && work.textOf(entry) !== before)) {
      throw new Error("The manifest was edited meanwhile. Try again.");
    }
    const edits = work.editsWith({ ...this.texts, [this.entry]: this.manifest });
    work.replace({ ...this.rest, entry: this.entry, edits }, reason);
  }

  get passes(): Map<string, Pass> {
    return passesIn(this.manifest) ?? new Map();
  }

  /** With no key, the pass is removed; with no value, the key is. */
  async set(pass: string, key: string | null, value: unknown = null): Promise<void> {
    this.manifest = await server.changeManifest({ text: this.manifest, pass, key, value });
  }

  async addPass(pass: string): Promise<string> {
    const name = await freeName(this.app.work, pass, ".glsl");
    this.texts[name] = PASSES.get(pass)?.code ?? "";
    await this.set(pass, "file", relative(folderOf(this.entry), name));
    return name;
  }

  async removePass(pass: string): Promise<void> {
    const file = this.passes.get(pass)?.file;
    await this.set(pass, null);
    for (const [name, other] of this.passes) {
      for (const key of CHANNELS.filter((key) => other[key]?.type === pass)) await this.set(name, key);
    }
    const isShared = [...this.passes.values()].some((other) => other.file === file);
    if (file && !isShared) this.texts[joined(folderOf(this.entry), file)] = null;
  }

  private async grow(): Promise<void> {
    const { work, draft, outline } = this.app;
    const { entry, inputs, start } = draft;
    if (inputs.length > CHANNELS.length) throw new Error("A pass has four channels, and this shader has more.");
    this.entry = start ? "shadertoy.toml" : await freeName(work, stemOf(entry), ".shadertoy.toml");
    this.manifest = "";
    await this.set("image", "file", relative(folderOf(this.entry), entry));
    for (const [index, input] of inputs.entries()) await this.set("image", `iChannel${index}`, channelOf(entry, input));
    // The size no longer follows the first input.
    this.rest = { inputs: [], size: draft.size ?? (inputs.length > 0 ? (outline.parts.at(-1)?.size ?? null) : null) };
  }
}

export async function addPass(app: App, pass: string): Promise<void> {
  let path = "";
  await new Changes(app).make(`Before adding ${PASSES.get(pass)?.title}`, async (changes) => {
    path = await changes.addPass(pass);
  });
  app.lineChosen.emit({ path, number: 1 });
}

export function removePass(app: App, pass: string): Promise<void> {
  return new Changes(app).make(`Before removing ${PASSES.get(pass)?.title}`, (changes) => changes.removePass(pass));
}

/** A buffer that the project lacks is added. */
export function setChannel(app: App, { pass = "image", index }: Slot, channel: Channel | null): Promise<void> {
  return new Changes(app).make("Before changing a channel", async (changes) => {
    if (channel && PASSES.has(channel.type) && !changes.passes.has(channel.type)) await changes.addPass(channel.type);
    await changes.set(pass, `iChannel${index}`, channel);
  });
}

/** Null removes it, and those after it move up. */
export function setInput({ work }: App, index: number, input: Input | null): void {
  work.change({ inputs: work.draft.inputs.toSpliced(index, 1, ...(input ? [input] : [])) });
}

/** Makes a scene that holds what only the page knew: a shader's inputs, its samplers and its size. */
export async function putInScene({ work, outline, lineChosen }: App): Promise<void> {
  const { entry, inputs, shader, alpha } = work.draft;
  const name = await freeName(work, stemOf(entry), ".fl");
  const quoted = (file: string) => JSON.stringify(isBuiltIn(file) ? file : relative(folderOf(entry), file));
  const samplers = sketchOf(work.draft).samplers.map((setting) => JSON.stringify(setting));
  const attributes = [
    `filename=${quoted(entry)}`,
    `opaque=${!alpha}`,
    ...(shader ? [`shader="${shader}"`] : []),
    ...(samplers.length > 0 ? [`samplers=${samplers.join(";")}`] : []),
  ];
  const lines = [
    `!window size=${(outline.parts.at(-1)?.size ?? [640, 360]).join(";")}`,
    `    !shader ${attributes.join(" ")}`,
    ...inputs.map(({ file }) => `        !media filename=${quoted(file)}`),
  ];
  const edits = work.editsWith({ [name]: `${lines.join("\n")}\n` });
  work.replace({ entry: name, edits, inputs: [], size: null, shader: null }, "Before making a scene");
  lineChosen.emit({ path: name, number: 2 });
}
