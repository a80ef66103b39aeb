// The menu that adds, renames and removes files and passes.

import type { App } from "../app";
import { ask, nameField, showDialog } from "../dialogs";
import { button, h } from "../dom";
import { extensionOf, folderOf, isManifest, isScene, relative } from "../names";
import { addFile, removeFile, renameFile } from "../work/files";
import { addPass, canHavePasses, PASSES, passesIn, putInScene } from "../work/project";
import { saveAs } from "../work/saving";

/** `chosen` is the file in the editor. */
export function showFileMenu(app: App, chosen: string): void {
  const { entry } = app.draft;
  const [folder, short] = [folderOf(entry), relative(folderOf(entry), chosen)];
  const item = (label: string, act: () => unknown) =>
    button(label, () => {
      dialog.close();
      return act();
    });
  /** A name with no extension gets that of the one that it starts as. */
  const withName = async (title: string, usual: string, act: (name: string) => Promise<void>, within = folder) => {
    const [field, label] = nameField("A name for the file", usual);
    if ((await ask(title, label, ["Cancel", title])) !== title) return;
    const typed = field.value.trim();
    await act(within + (/\.[a-z]+$/i.test(typed) ? typed : typed + extensionOf(usual)));
  };
  const shelf = (title: string, ...items: (HTMLElement | false)[]) =>
    h(
      "section",
      { className: "stack" },
      h("h3", { className: "eyebrow" }, title),
      h("div", { className: "line" }, ...items),
    );

  const present = isManifest(entry) ? passesIn(app.work.textOf(entry) ?? "") : new Map([["image", {}]]);
  const absent = [...PASSES].filter(([pass]) => canHavePasses(app) && present && !present.has(pass));
  const own = folderOf(chosen);
  const rename = () => withName("Rename", relative(own, chosen), (name) => renameFile(app, chosen, name), own);
  const dialog = showDialog(
    "Files",
    absent.length > 0 &&
      shelf("Add a pass", ...absent.map(([pass, { title }]) => item(title, () => addPass(app, pass)))),
    shelf(
      "This work",
      item("New file…", () => withName("Add", "library.glsl", (name) => addFile(app, name))),
      !isScene(entry) && item("Put it in a scene", () => putInScene(app)),
      item("Save as…", () => saveAs(app)),
    ),
    shelf(short, item("Rename…", rename), chosen !== entry && item("Remove", () => removeFile(app, chosen))),
    h("p", { className: "muted" }, "The folder changes only when you save."),
  );
}
