// A link holds one shader after its `#`, which a browser never sends anywhere. It does not hold the token.

import type { App } from "./app";
import { PICTURES } from "./content";
import { ask, toast } from "./dialogs";
import { h } from "./dom";
import type { Tunings } from "./protocol";
import { type Work, workFrom } from "./work";

const VERSION = 1;
const MAX_BYTES = 1 << 20;
const HELD = "This shader came in a link. Read it, then run it.";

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

export async function share({ files, inputs, tunings }: Work): Promise<void> {
  if (files.length > 1) return toast(`A link carries a single shader, and this has ${files.length} files.`);
  const [{ name, text }] = files;
  const json = new Blob([JSON.stringify({ version: VERSION, name: name.split("/").at(-1), text, inputs, tunings })]);
  if (json.size > MAX_BYTES) return toast("This is larger than the limit of 1 MiB for a link.");
  const bytes = await piped(json, new CompressionStream("deflate"));
  const code = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const value = `${location.origin}/#shader=${code.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  const field = h("input", { type: "text", value, readOnly: true, ariaLabel: "Link", onfocus: () => field.select() });
  const note =
    "The link holds the code itself, and opens paused in anyone's own playground. Your own pictures stay here.";
  const content = h("div", { className: "stack" }, h("p", { className: "muted" }, note), field);
  if ((await ask("Link to this shader", content, ["Copy"])) !== "Copy") return;
  await navigator.clipboard.writeText(value);
  toast("Copied");
}

export async function openLink(app: App, link: string): Promise<void> {
  try {
    const code = link.split("#shader=")[1]?.trim().replaceAll("-", "+").replaceAll("_", "/") ?? "";
    const bytes = Uint8Array.from(atob(code), (letter) => letter.charCodeAt(0));
    const json = new TextDecoder().decode(await piped(bytes, new DecompressionStream("deflate")));
    const { version, name, text, inputs, tunings } = JSON.parse(json);
    if (version !== VERSION || typeof text !== "string") throw new Error();
    const title =
      String(name)
        .replace(/^.*[/\\]/, "")
        .replace(/^\.+/, "") || "linked.glsl";
    const [stand] = PICTURES.keys();
    const pictures = (inputs as string[]).slice(0, 16).map((input) => (PICTURES.has(input) ? input : String(stand)));
    const template = { title, files: { [title]: text }, inputs: pictures, tunings: checked(tunings) };
    app.begin({ ...workFrom(`link:${crypto.randomUUID()}`, template), isProven: false }, HELD);
    app.keep();
  } catch {
    throw new Error("This link is cut short, larger than the limit of 1 MiB, or from a newer fragloom.");
  }
}

function checked(tunings: Tunings): Tunings {
  const settings = Object.values(tunings).flatMap((node) => Object.values(node));
  return settings.every((it) => typeof it === "string" || it.every(Number.isFinite)) ? tunings : {};
}
