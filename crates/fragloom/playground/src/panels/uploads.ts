// Files that are dropped on the page, or chosen.

import type { App } from "../app";
import { toast } from "../dialogs";
import { h } from "../dom";
import { folderOf, isBuiltIn, isCode, isLone, isManifest, isMedia, isScene, relative } from "../names";
import { server } from "../server";
import { CHANNELS, channelOf, MAX_TEXTURES, passesIn, type Slot, setChannel, setInput } from "../work/project";

const MAX_MEBIBYTES = 64;

/** Keeps a file in the served folder, and opens it or makes it a texture. */
async function upload(app: App, file: File, slot?: Slot): Promise<void> {
  if (file.size > MAX_MEBIBYTES << 20) return toast(`${file.name} is larger than the limit of ${MAX_MEBIBYTES} MiB.`);
  if (!isMedia(file.name) && !isCode(app.about, file.name)) {
    return toast(`${file.name} is not a picture, a video, a sound or a shader.`);
  }
  const { entry } = app.draft;
  // A project reads only from its own folder.
  const folder = isMedia(file.name) && !isLone(entry) ? folderOf(entry) : "";
  const name = await server.upload(folder, file);
  toast(`Kept as ${name}`);
  const chosen = slot ?? usualSlot(app);
  if (!isMedia(name)) await app.open(`file:${name}`);
  else if (isScene(entry)) toast(`Kept. Use it with !media filename=${JSON.stringify(relative(folder, name))}`);
  else if (chosen?.pass) await setChannel(app, chosen, channelOf(entry, { file: name }));
  else if (chosen) setInput(app, chosen.index, { ...app.draft.inputs[chosen.index], file: name });
}

/** The first input, while all are only built-in pictures. Otherwise the first that is free. */
function usualSlot({ draft: { entry, inputs }, work }: App): Slot | null {
  if (isManifest(entry)) {
    const image = passesIn(work.textOf(entry) ?? "")?.get("image");
    const index = CHANNELS.findIndex((key) => image && !image[key]);
    return index < 0 ? null : { pass: "image", index };
  }
  const index = inputs.every(({ file }) => isBuiltIn(file)) ? 0 : inputs.length;
  return isLone(entry) && index < MAX_TEXTURES ? { index } : null;
}

/** Gives the function that opens the file chooser. */
export function connectUploads(app: App, folderChanged: () => Promise<void>): () => void {
  const uploadAll = async (files: FileList | null | undefined, slot?: Slot) => {
    for (const [index, file] of [...(files ?? [])].entries()) await upload(app, file, index === 0 ? slot : undefined);
    await folderChanged();
  };

  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault();
    document.body.classList.toggle("dropping", hasFiles(event));
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    if (!hasFiles(event)) return;
    event.preventDefault();
    const target = event.target as Element;
    const written = target.closest<HTMLElement>("[data-slot]")?.dataset.slot;
    const isFirst = target.closest("#stage") && isLone(app.draft.entry);
    const slot: Slot | undefined = written ? JSON.parse(written) : isFirst ? { index: 0 } : undefined;
    uploadAll(event.dataTransfer?.files, slot);
  });

  const chooser = h("input", { type: "file", multiple: true, onchange: () => uploadAll(chooser.files) });
  return () => {
    // Otherwise choosing the same file again would be no change.
    chooser.value = "";
    chooser.click();
  };
}
