// Where a frame's time goes, by line and by function.

import type { App } from "../app";
import { button, byId, fill, h, prose } from "../dom";
import type { Share } from "../protocol";

export function connectProfile(app: App): void {
  const { playback } = app;
  const panel = byId("profile");
  // A profile draws the frame again, so it is taken only when there is a reason, and only while it can be seen.
  const measure = () => panel.hidden || playback.redraw({ isProfiled: true });

  const row = ({ name, share, line }: Share) => {
    const bar = h("td", { className: "figure share" }, `${(100 * share).toFixed(1)}%`);
    bar.style.setProperty("--share", `${100 * share}%`);
    const link = line && button(`${line.file.replace(/^.*\//, "")}:${line.number}`, () => app.lineChosen.emit(line));
    return h("tr", {}, bar, h("td", { title: name }, link, name));
  };
  const table = (title: string, shares: Share[]) =>
    shares.length > 0 && h("table", {}, h("caption", { className: "muted" }, title), ...shares.map(row));

  playback.drew.on(({ profile }) => {
    if (!profile) return;
    fill(byId("shares"), table("By line", profile.lines), table("By function", profile.functions));
    fill(byId("profile-remark"), ...prose(profile.remark ?? ""));
  });
  panel.addEventListener("toggle", measure);
  byId("measure").onclick = measure;
  app.settled.on(measure);
  app.workChanged.on((cause) => cause === "tuning" && measure());
  app.opened.on(() => fill(byId("shares")));
}
