// The banners above the code.

import type { App } from "../app";
import { comparison } from "../comparison";
import { showDialog, toast } from "../dialogs";
import { button, byId, fill, h, menu, once } from "../dom";
import { isJson } from "../names";
import { server } from "../server";
import { commandOf } from "../work/command";
import { saveAs } from "../work/saving";

export function connectNotices(app: App): void {
  connectClash(app);
  connectCollection(app);
  connectCommand(app);
}

function banner(id: string, ...content: (Node | false)[]): void {
  byId(id).hidden = !content.some(Boolean);
  fill(byId(id), h("div", { className: "line" }, ...content));
}

/** Whichever version is chosen, the other goes to the history. */
function connectClash(app: App): void {
  let shown = "";
  app.workChanged.on(() => {
    const { work } = app;
    const { name = "", clash = null } = work.files.find((file) => file.clash !== null) ?? {};
    const signature = JSON.stringify([work.draft.id, name, clash]);
    if (signature === shown) return;
    shown = signature;
    if (clash === null) return banner("clash");
    const keepMine = () => {
      work.keep("On disk during a clash", { [name]: clash });
      work.change({ edits: work.draft.edits.map((it) => (it.name === name ? { ...it, base: clash } : it)) }, "view");
    };
    const compare = () => {
      const note = h("p", { className: "muted wide" }, "Red is only on disk, and green is only here.");
      showDialog(name, note, comparison(clash, work.textOf(name) ?? ""));
    };
    banner(
      "clash",
      h("span", { className: "gap" }, `${name} has changed on disk, and here too.`),
      button("Compare", compare),
      button("Keep mine", keepMine),
      button("Use the disk's", () => work.replace({ edits: work.editsWith({ [name]: clash }) }, "Here during a clash")),
      button("Save as…", () => saveAs(app)),
    );
  });
}

/** A file may hold several shaders. A project's JSON plays as it is, but has each tab's code in one long string. */
function connectCollection(app: App): void {
  const split = once(async () => {
    const { entry, shader } = app.draft;
    const manifest = await server.importProject(entry, shader, app.work.textOf(entry) ?? "");
    await app.open(`file:${manifest}`);
    toast(`Wrote ${manifest}, and a file for each tab`);
  });
  let shown = "";
  const show = () => {
    const [{ entry, shader }, { shaders }] = [app.draft, app.loaded];
    const signature = JSON.stringify([entry, shader, shaders]);
    if (signature === shown) return;
    shown = signature;
    const names = shaders.map((name, index) => [index + 1, name].filter(Boolean).join(": "));
    const choice = menu("Shader", ["Choose a shader", ...names], names[Number(shader) - 1]);
    choice.onchange = () => app.work.change({ shader: choice.selectedIndex > 0 ? String(choice.selectedIndex) : null });
    const canSplit = isJson(entry) && (shaders.length < 2 || shader !== null);
    const message = h(
      "span",
      { className: "gap" },
      "To edit this project, give each of its tabs a file in a new folder.",
    );
    banner(
      "collection",
      shaders.length > 1 && choice,
      canSplit && message,
      canSplit && button("Split into tabs", split),
    );
  };
  app.problemsChanged.on(show);
}

/** From a work's first save, until it is hidden. It follows the picture. */
function connectCommand(app: App): void {
  const code = h("code", { className: "gap" });
  const copy = () => navigator.clipboard.writeText(code.textContent).then(() => toast("Copied"));
  let isWanted = true;
  const hide = () => {
    isWanted = false;
    banner("command");
  };
  const follow = () => {
    if (!byId("command").hidden && code.textContent !== commandOf(app)) code.textContent = commandOf(app);
  };
  app.saved.on(() => {
    if (app.draft.start || !isWanted) return;
    const close = Object.assign(button("✕", hide, "icon"), { ariaLabel: "Hide the command" });
    banner("command", code, button("Copy", copy), close);
    follow();
  });
  app.opened.on(() => banner("command"));
  app.playback.stateChanged.on(follow);
  app.playback.drew.on(follow);
}
