// A link holds the code after its `#`, which a browser never sends anywhere. It does not hold the token.

import type { App } from "./app";
import { ask, toast } from "./dialogs";
import { h } from "./dom";
import { folderOf, NAME_PATTERN, relative } from "./names";
import type { Tuning } from "./protocol";
import { type Content, draftFrom, type Input, plainContent } from "./work/draft";
import { MAX_TEXTURES } from "./work/project";
import { upgradedContent } from "./work/upgrade";

const VERSION = 2;
const MAX_BYTES = 1 << 20;

async function piped(bytes: BlobPart, through: GenericTransformStream): Promise<Uint8Array> {
  let length = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      length += chunk.length;
      if (length > MAX_BYTES) throw new Error("It is larger than the limit of 1 MiB.");
      stream.enqueue(chunk);
    },
  });
  return new Uint8Array(
    await new Response(new Blob([bytes]).stream().pipeThrough(through).pipeThrough(limit)).arrayBuffer(),
  );
}

export async function share({ work }: App): Promise<void> {
  const { entry, inputs, tunings, size, shader, alpha } = work.draft;
  const folder = folderOf(entry);
  const outside = work.files.find(({ name }) => !name.startsWith(folder));
  if (outside) return toast(`A link carries the files of one folder, and ${outside.name} is outside it.`);
  const edits = work.files.map(({ name, text }) => ({ name: relative(folder, name), text }));
  const content = { entry: relative(folder, entry), edits, inputs, tunings, size, shader, alpha };
  const json = new Blob([JSON.stringify({ version: VERSION, ...content })]);
  if (json.size > MAX_BYTES) return toast("This is larger than the limit of 1 MiB for a link.");
  const bytes = await piped(json, new CompressionStream("deflate"));
  const code = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const value = `${location.origin}/#shader=${code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  const field = h("input", { type: "text", value, readOnly: true, ariaLabel: "Link", onfocus: () => field.select() });
  const note =
    "The link holds the code itself, and opens paused in anyone's own playground. Your own pictures stay here.";
  const shown = h("div", { className: "stack" }, h("p", { className: "muted" }, note), field);
  if ((await ask("Link to this work", shown, ["Copy"])) !== "Copy") return;
  await navigator.clipboard.writeText(value);
  toast("Copied");
}

export async function openLink(app: App, link: string): Promise<void> {
  const content = await contentIn(app, link).catch(() => null);
  if (!content) throw new Error("This link is cut short, larger than the limit of 1 MiB, or from a newer fragloom.");
  const id = `link:${crypto.randomUUID()}`;
  await app.open(id, { ...draftFrom(id, content.entry, content), isHeld: true });
  app.work.change({}, "view");
}

async function contentIn(app: App, link: string): Promise<Content | null> {
  const code = link.split("#shader=")[1]?.trim().replaceAll("-", "+").replaceAll("_", "/") ?? "";
  const bytes = Uint8Array.from(atob(code), (letter) => letter.charCodeAt(0));
  const json = JSON.parse(new TextDecoder().decode(await piped(bytes, new DecompressionStream("deflate"))));
  if (json.version === VERSION) return checked(app, json);
  const title = String(json.name).replace(/^(.*[/\\])?\.*/, "") || "linked.glsl";
  const { text, inputs, tunings } = json;
  return json.version === 1
    ? checked(app, upgradedContent({ title, files: { [title]: text }, inputs, tunings }))
    : null;
}

/** A link is someone else's. It may name no file of this folder, and holds only what the painter can read. */
function checked({ about }: App, { entry, edits, inputs, tunings, size, shader, alpha }: Content): Content | null {
  const isText = (value: unknown): value is string => typeof value === "string";
  const isName = (name: unknown) => isText(name) && new RegExp(`^${NAME_PATTERN}$`).test(name);
  if (!edits.every(({ name, text }) => isName(name) && isText(text)) || edits.every(({ name }) => name !== entry)) {
    return null;
  }
  const picture = ({ file, filter, wrap, vflip }: Input): Input => ({
    file: (about.pictures.find((known) => known.file === file) ?? about.pictures[0])?.file ?? "",
    filter: isText(filter) ? filter : undefined,
    wrap: isText(wrap) ? wrap : undefined,
    vflip: vflip === false ? vflip : undefined,
  });
  const isSound = ({ node, attribute, value, written }: Tuning) =>
    isText(attribute) &&
    isText(written ?? "") &&
    (isText(value) || value.every(Number.isFinite)) &&
    (isText(node) ||
      ([node.file ?? "", node.kind, ...node.lines].every(isText) && node.index in node.lines && !node.isLost));
  const isSide = (side: number) => Number.isInteger(side) && side > 0 && side <= about.maxSide;
  return {
    ...plainContent(entry),
    edits: edits.map(({ name, text }) => ({ name, text, base: null })),
    inputs: inputs.slice(0, MAX_TEXTURES).map(picture),
    tunings: tunings.filter(isSound),
    size: size?.length === 2 && size.every(isSide) ? size : null,
    shader: isText(shader) && /^\d+$/.test(shader) ? shader : null,
    alpha: alpha === true,
  };
}
