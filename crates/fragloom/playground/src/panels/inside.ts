// Every node and buffer as a thumbnail with its time.

import type { App } from "../app";
import { byId, fill, h, paint } from "../dom";
import { isScene } from "../names";
import { type Outlined, pixelsOf } from "../protocol";

const REFRESH_MS = 1000;
const MAX_PRINTED = 12;

function nameOf({ kind, detail }: Outlined): string {
  return detail?.replace(/^.*\//, "") ?? `!${kind}`;
}

export function connectInside(app: App): void {
  const { playback } = app;
  const tiles = new Map<string, { tile: HTMLElement; canvas: HTMLCanvasElement; time: HTMLElement }>();
  let [shown, printed, isStale] = ["", [] as string[], false];

  const refresh = () => {
    if (byId("inside").hidden || !app.work) return;
    // A new thumbnail has programs to compile, so they are added one at a time, and the picture plays on between.
    const firstBlank = [...tiles.values()].findIndex(({ time }) => !time.textContent);
    playback.redraw({ thumbnails: [...tiles.keys()].slice(0, firstBlank + 1 || undefined), isTimed: true });
  };
  const showChoice = () => {
    const chosen = playback.view.type === "part" && playback.view.key;
    for (const [key, { tile }] of tiles) tile.ariaPressed = String(key === chosen);
  };
  const tileFor = (node: Outlined) => {
    const [canvas, time] = [h("canvas", { className: "thumbnail" }), h("span", { className: "figure" })];
    const caption = h("span", { className: "caption" }, h("span", {}, nameOf(node)), time);
    const tile = h("button", { className: "tile", title: `${nameOf(node)}, ${node.size.join("×")}` }, canvas, caption);
    tile.onclick = () => {
      byId("viewing").textContent = nameOf(node);
      playback.set({ view: tile.ariaPressed === "true" ? { type: "picture" } : { type: "part", key: node.key } });
    };
    tiles.set(node.key, { tile, canvas, time });
    return tile;
  };

  app.outlineChanged.on(() => {
    const nodes = app.outline.parts.filter(({ kind }) => kind !== "window" || isScene(app.draft.entry));
    const signature = JSON.stringify(nodes.map(({ key, detail, size }) => [key, detail, size]));
    if (signature === shown) return;
    shown = signature;
    tiles.clear();
    fill(byId("parts"), ...nodes.map(tileFor));
    showChoice();
    refresh();
  });
  playback.stateChanged.on(showChoice);
  playback.drew.on((frame) => {
    if (frame.caughtUp !== null) return;
    // A new program's first time includes compiling it, so a paused picture is measured once more.
    if (!frame.thumbnails.length || frame.outline) isStale = true;
    for (const { key, picture, milliseconds } of frame.thumbnails) {
      const found = tiles.get(key);
      if (found) paint(found.canvas, pixelsOf(frame, picture));
      if (!found || milliseconds === null) continue;
      if (!found.time.textContent) queueMicrotask(refresh);
      found.time.textContent = `${milliseconds.toFixed(1)} ms`;
    }
    if (frame.printed.length === 0 && !frame.loaded) return;
    printed = [...(frame.loaded ? [] : printed), ...frame.printed].slice(-MAX_PRINTED);
    byId("printed").textContent = printed.join("\n");
  });
  byId("inside").addEventListener("toggle", refresh);
  byId("marks").onchange = () => playback.set({ marks: byId<HTMLInputElement>("marks").checked });
  app.opened.on(() => {
    playback.marks = byId<HTMLInputElement>("marks").checked = false;
  });
  setInterval(() => {
    // A scene's nodes, and the values of their attributes, can change from frame to frame.
    if (playback.isPlaying && app.work && isScene(app.draft.entry)) playback.redraw({ outline: true });
    if (isStale) refresh();
    isStale = false;
  }, REFRESH_MS);
}
