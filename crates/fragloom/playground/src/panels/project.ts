// A Shadertoy project's JSON plays as it is, but holds each tab's code in one long string.

import type { App } from "../app";
import { toast } from "../dialogs";
import { button, byId, fill, h } from "../dom";
import { server } from "../server";

export function connectProject(app: App): void {
  const split = async () => {
    const [{ name, text }] = app.work.files;
    const manifest = await server.importProject(name, text);
    await app.open(`file:${manifest}`);
    toast(`Wrote ${manifest}, and a file for each tab`);
  };
  const message = h(
    "span",
    { className: "gap" },
    "To edit this project, give each of its tabs a file in a new folder.",
  );
  fill(byId("project"), h("div", { className: "line" }, message, button("Split into tabs", split)));
  app.opened.on(() => {
    byId("project").hidden = !/\.json$/i.test(app.work.entry);
  });
}
