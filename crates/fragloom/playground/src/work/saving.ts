// Saving to the served folder.

import type { App, Rename } from "../app";
import { comparison } from "../comparison";
import { ask, nameField, toast } from "../dialogs";
import { h } from "../dom";
import { extensionOf, folderOf, isBuiltIn, isCode, stemOf } from "../names";
import type { Edit } from "../protocol";
import { contentOf, draftOfFile } from "./draft";
import { writableTunings, writeIn } from "./tunings";
import { Work } from "./work";

/** The works for which the user has chosen to leave tuned values out of the code. */
const savedUntuned = new WeakSet<Work>();

export async function save(app: App): Promise<void> {
  if (app.draft.start) return saveAs(app);
  const offer = savedUntuned.has(app.work) ? null : offerToWriteIn(app);
  if (offer && (await ask("Save", offer.element, ["Cancel", "Save"])) !== "Save") return;
  await offer?.carryOut();
  await saveTo(app, (name) => name);
}

/** A work of several files goes into a folder of its own, so that they still find each other. */
export async function saveAs(app: App): Promise<void> {
  const { entry, title, start } = app.draft;
  const [isSingle, folder, offer] = [app.work.files.length === 1, folderOf(entry), offerToWriteIn(app)];
  const usual = isSingle ? entry : start ? title.toLowerCase().replace(/\W+/g, "-") : `${folder}${stemOf(entry)}`;
  const [field, label] = nameField(`A name for the ${isSingle ? "file" : "folder"}`, usual);
  const where = h("p", { className: "muted" }, `It goes in ${app.about.folder}`);
  const content = h("div", { className: "stack" }, label, where, offer?.element);
  if ((await ask("Save", content, ["Cancel", "Save"])) !== "Save") return;
  await offer?.carryOut();

  const typed = field.value.trim();
  const file = isCode(app.about, typed) ? typed : typed + extensionOf(entry);
  const moved: Rename = (name) => {
    if (isSingle && name === entry) return file;
    return name.startsWith(folder) ? (isSingle ? folderOf(file) : `${typed}/`) + name.slice(folder.length) : name;
  };
  await saveTo(app, moved);
}

function offerToWriteIn(app: App): { element: HTMLElement; carryOut: () => Promise<void> } | null {
  const count = app.isBroken ? 0 : writableTunings(app).length;
  if (count === 0) return null;
  const box = h("input", { type: "checkbox", checked: true });
  const words = `Write ${count === 1 ? "the tuned value" : `the ${count} tuned values`} into the code`;
  const carryOut = async () => {
    if (box.checked) await writeIn(app);
    else savedUntuned.add(app.work);
  };
  return { element: h("label", { className: "check" }, box, words), carryOut };
}

async function saveTo(app: App, rename: Rename): Promise<void> {
  const { work, draft, outline } = app;
  const entry = rename(draft.entry);
  const target = draft.id === `file:${entry}` ? work : await Work.open(`file:${entry}`, app.outbox, draftOfFile(entry));
  const stays = ({ name }: { name: string }) => rename(name) === name;
  const copied = work.files
    .filter((it) => !stays(it))
    .map(({ name, text }) => ({ name: rename(name), text, base: null }));
  const edits = [...work.unsaved.filter(stays), ...copied];
  const inputs = draft.inputs.map(({ file }) => file).filter(isBuiltIn);
  const copies = Object.fromEntries([...outline.media.map((it) => [rename(it), it]), ...inputs.map((it) => [it, it])]);

  if (target !== work && target.unsaved.length > 0) target.keep("Before other work was saved here");
  const outcome = await write(app, target, edits, copies);
  if (outcome === "Save as…") return saveAs(app);
  if (outcome !== "written") return;
  const names = edits.map(({ name, text }) => (text === null ? `the removal of ${name}` : name)).join(", ");
  toast(names ? `Saved ${names}` : "Everything is saved already");

  // A lesson goes on, and what is saved is a copy.
  if (target !== work && !draft.id.startsWith("lesson:")) {
    await target.setSources(
      work.files.map(({ name }) => rename(name)),
      false,
    );
    // There may have been typing meanwhile.
    const texts = Object.fromEntries(work.files.map(({ name, text }) => [rename(name), text]));
    const formerly = [...new Set([...target.draft.formerly, ...draft.formerly, draft.id])];
    target.note({ edits: [] });
    target.change({ ...contentOf(work.draft), entry, edits: target.editsWith(texts), formerly });
    work.close(`Saved as ${entry}`);
    if (app.work === work) app.begin(target, rename);
  }
  if (edits.length > 0) target.keep("Saved");
  app.saved.emit();
}

/** Asks once about all the files that clash. What is replaced is in the history before it is gone from the disk. */
async function write(app: App, work: Work, edits: Edit[], copies: Record<string, string>): Promise<string> {
  const replaced = edits.flatMap(({ name, base }) => (base === null ? [] : [[name, base]]));
  if (replaced.length > 0) work.keep("On disk before a save", Object.fromEntries(replaced));
  await app.outbox.flush();
  const clashes = await work.save(edits, copies);
  if (clashes.length === 0) return "written";

  const shown = clashes.flatMap(({ name, text, base }) => {
    const isNew = edits.some((edit) => edit.name === name && edit.base === null);
    return [
      h("p", {}, `${name} ${isNew ? "exists already" : "has changed on disk"}.`),
      comparison(base ?? "", text ?? ""),
    ];
  });
  const note = h("p", { className: "muted" }, "The lines in red would be replaced. History keeps them.");
  const content = h("div", { className: "stack wide" }, ...shown, note);
  const choice = await ask("Overwrite?", content, ["Overwrite", "Save as…", "Cancel"]);
  const agreed = edits.map((edit) => clashes.find(({ name }) => name === edit.name) ?? edit);
  return choice === "Overwrite" ? write(app, work, agreed, copies) : choice;
}
