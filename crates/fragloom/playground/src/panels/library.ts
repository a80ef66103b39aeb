// The dialogs that open something else.

import type { App } from "../app";
import { COURSES, STARTERS } from "../content";
import { ask, showDialog } from "../dialogs";
import { button, fill, h, when } from "../dom";
import { openLink } from "../links";
import { isCode } from "../names";
import { server } from "../server";

const MAX_SHOWN = 120;

function entry(app: App, id: string, title: string, note = ""): HTMLElement {
  const element = h("button", { className: "tile entry" }, h("b", {}, title), note && h("span", {}, note));
  element.classList.toggle(
    "solved",
    app.progress.solved.some((lesson) => `lesson:${lesson}` === id),
  );
  element.onclick = () => {
    element.closest("dialog")?.close();
    return app.open(id);
  };
  return element;
}

function shelf(title: string, ...content: HTMLElement[]): HTMLElement {
  return h("section", { className: "stack" }, h("h3", { className: "eyebrow" }, title), ...content);
}

const grid = (entries: HTMLElement[]) => h("div", { className: "grid" }, ...entries);

/** A long list gets a field that filters it. */
function searchable(app: App, all: { id: string; title: string; note: string }[], label: string): HTMLElement[] {
  const [list, filter] = [grid([]), h("input", { type: "text", placeholder: label, ariaLabel: label })];
  const show = () => {
    const found = all.filter(({ title, note }) =>
      `${title} ${note}`.toLowerCase().includes(filter.value.toLowerCase()),
    );
    const remark = found.length === 0 ? "Nothing" : found.length > MAX_SHOWN && `and ${found.length - MAX_SHOWN} more`;
    const entries = found.slice(0, MAX_SHOWN).map(({ id, title, note }) => entry(app, id, title, note));
    fill(list, ...entries, remark && h("p", { className: "muted" }, remark));
  };
  filter.oninput = show;
  show();
  return all.length > 12 ? [filter, list] : [list];
}

export async function showLessons(app: App): Promise<void> {
  // Another page may have solved more.
  await app.addProgress().catch(() => {});
  const shelves = COURSES.map(({ title, lesson }) =>
    shelf(title, grid(lesson.map(({ id, title }, index) => entry(app, `lesson:${id}`, `${index + 1}. ${title}`)))),
  );
  showDialog("Lessons", ...shelves).classList.add("wide");
}

export async function showLibrary(app: App): Promise<void> {
  await app.outbox.flush().catch(() => {});
  const [inFolder, drafts] = await Promise.all([server.list(), server.drafts(), app.addProgress().catch(() => {})]);
  const names = inFolder.filter((name) => isCode(app.about, name)).sort();
  const noteOf = (id: string) => {
    const time = drafts.find((draft) => draft.id === id)?.time;
    return `${id.split(":")[0]}${time ? `, ${when(time)}` : ""}`;
  };
  // A starter that was never changed is the same as a new one.
  const isOwn = ({ id }: { id: string }) => id.startsWith("file:") || drafts.some((draft) => draft.id === id);
  const own = new Map([...app.progress.recent.filter(isOwn), ...drafts].map(({ id, title }) => [id, title]));
  own.delete(app.draft.id);
  const works = [...own].map(([id, title]) => ({ id, title, note: noteOf(id) }));
  const files = names.map((name) => ({ id: `file:${name}`, title: name, note: "" }));
  const pasteLink = async () => {
    dialog.close();
    const field = h("input", { type: "text", ariaLabel: "Link" });
    if ((await ask("Paste a link to a shader", field, ["Open"])) === "Open") await openLink(app, field.value);
  };
  const starters = STARTERS.map(({ id, title, summary }) =>
    entry(app, `starter:${id}:${crypto.randomUUID()}`, title, summary),
  );
  const dialog = showDialog(
    "Open",
    shelf("Start from", grid(starters)),
    works.length > 0 && shelf("Your work", ...searchable(app, works, "Find a draft")),
    shelf("In this folder", ...searchable(app, files, "Find a file")),
    h(
      "div",
      { className: "line" },
      h("span", { className: "gap muted" }, app.about.folder),
      button("Open a link…", pasteLink),
    ),
  );
  dialog.classList.add("wide");
}
