// Play, pause, time, size and alpha.

import type { App } from "../app";
import { byId, fill, h } from "../dom";
import type { Size } from "../protocol";

const SIZES = ["320×180", "640×360", "960×540", "1280×720", "1920×1080", "512×512", "360×640"];
const SHORTEST_SCRUB = 30;
/** While playing, figures change this often. Laying the page out for each frame would cost more than the frame. */
const FIGURES_MS = 200;

export function connectTransport(app: App): void {
  const { playback } = app;
  const [play, scrub, size] = [byId("play"), byId<HTMLInputElement>("scrub"), byId<HTMLSelectElement>("size")];
  const run = () => {
    if (playback.heldBecause) app.reload();
    playback.set({ isPlaying: true });
  };
  const isMoving = () => playback.isPlaying && !playback.heldBecause;
  byId("run").onclick = run;
  play.onclick = () => (isMoving() ? playback.set({ isPlaying: false }) : run());
  byId("restart").onclick = () => playback.redraw({ restart: true });
  byId("step").onclick = () => {
    playback.set({ isPlaying: false });
    playback.redraw({ step: true });
  };
  scrub.oninput = () => {
    playback.set({ isPlaying: false });
    playback.redraw({ seek: scrub.valueAsNumber });
  };
  playback.stateChanged.on(() => {
    play.ariaLabel = isMoving() ? "Pause" : "Play";
    play.title = `${play.ariaLabel} (Ctrl+.)`;
    if (!isMoving()) byId("rate").textContent = "";
  });

  app.opened.on(() => {
    byId("time").textContent = "0.00 s";
    scrub.valueAsNumber = 0;
  });
  let recent: number[] = [];
  let shownAt = 0;
  playback.drew.on(({ time }) => {
    const now = performance.now();
    recent = isMoving() ? [...recent.slice(-59), now] : [];
    if (isMoving() && now - shownAt < FIGURES_MS) return;
    shownAt = now;
    byId("time").textContent = `${time.toFixed(2)} s`;
    const fps = ((recent.length - 1) * 1000) / (now - (recent[0] ?? now));
    if (recent.length > 1) byId("rate").textContent = `${fps.toFixed(0)} fps`;
    if (isMoving() || time === 0) scrub.max = String(SHORTEST_SCRUB * Math.ceil(time / SHORTEST_SCRUB + 1e-9));
    if (!scrub.matches(":active")) scrub.valueAsNumber = time;
  });

  const alpha = byId<HTMLInputElement>("alpha");
  alpha.onchange = () => app.work.change({ alpha: alpha.checked });
  const showSize = () => {
    const [own, { inputSize }] = [app.draft.size?.join("×") ?? "Auto", app.loaded];
    // A larger input's size is offered for a download.
    const first = inputSize?.every((side) => side <= app.about.maxSide) ? inputSize.join("×") : undefined;
    const names = [...new Set(["Auto", ...SIZES, first ?? own, own])];
    if (String(names) !== String(Array.from(size.options, (option) => option.value))) {
      fill(size, ...names.map((name) => h("option", {}, name)));
    }
    size.value = own;
    alpha.checked = app.draft.alpha;
  };
  app.outlineChanged.on(showSize);
  app.workChanged.on(showSize);
  size.onchange = () =>
    app.work.change({ size: size.value === "Auto" ? null : (size.value.split("×").map(Number) as Size) });
}
