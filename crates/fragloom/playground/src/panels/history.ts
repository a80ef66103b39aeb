// Earlier versions of the work, and what was set aside or overwritten.

import type { App } from "../app";
import { comparison } from "../comparison";
import { showDialog } from "../dialogs";
import { button, fill, h, when } from "../dom";
import type { Listed } from "../protocol";
import { server } from "../server";
import { type Draft, isSame } from "../work/draft";
import { upgraded } from "../work/upgrade";

export async function showHistory(app: App): Promise<void> {
  await app.outbox.flush();
  const { id, formerly } = app.draft;
  const listOf = async (name: string) => (await server.history(name)).map((version) => ({ name, ...version }));
  const versions = (await Promise.all([...new Set([id, ...formerly])].map(listOf))).flat();
  versions.sort((one, other) => other.time - one.time);

  const preview = h("div", { className: "stack preview" });
  const choose = async (element: HTMLElement, { name, id: version }: Listed & { name: string }) => {
    for (const other of entries) other.ariaPressed = String(other === element);
    const draft = upgraded(await server.version(name, version));
    if (!draft || element.ariaPressed !== "true") return;
    const restore = async () => {
      dialog.close();
      // One from before a save under another name has its old names, and becomes a draft again.
      if (name !== id) await app.open(name, draft);
      await app.work.restore(draft);
    };
    fill(preview, button("Restore", restore, "primary own-width"), ...differences(app, draft));
  };
  const entries = versions.map((version) => {
    const element = h(
      "button",
      { className: "tile entry" },
      h("b", {}, version.title),
      h("span", {}, when(version.time)),
    );
    element.onclick = () => choose(element, version);
    return element;
  });
  const none = "There is nothing yet. Whatever Reset, Solution, a save or another page replaces will be here.";
  const both = h("div", { className: "history wide" }, h("div", { className: "stack versions" }, ...entries), preview);
  const dialog = showDialog("History", entries.length > 0 ? both : h("p", { className: "muted" }, none));
  entries[0]?.click();
}

/** What restoring it would change. */
function differences({ work, draft }: App, version: Draft): HTMLElement[] {
  const nowOf = (name: string) => work.textOf(name === version.entry && version.id !== draft.id ? draft.entry : name);
  const files = version.edits.filter(({ name, text }) => text !== nowOf(name));
  const others = (["inputs", "tunings", "size"] as const).filter((key) => !isSame(version[key], draft[key]));
  const names = others.map((key) => ({ inputs: "textures", tunings: "controls", size: "size" })[key]).join(", ");
  const remark = names ? `It also has its own ${names}.` : files.length === 0 ? "It is the same as now." : "";
  return [
    ...files.flatMap(({ name, text }) => [h("b", {}, name), comparison(nowOf(name) ?? "", text ?? "")]),
    h("p", { className: "muted" }, remark),
  ];
}
