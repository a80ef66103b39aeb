// The picture, and the pointer and keys that act on it.

import type { App } from "../app";
import { toast } from "../dialogs";
import { byId, fill, h, paint } from "../dom";
import { type Frame, pixelsOf } from "../protocol";

/** Left, right and middle. Each is also the number of its bit in an event's `buttons`. */
const BUTTONS = [0, 1, 2];

export function connectStage(app: App): void {
  const { playback } = app;
  const canvas = byId<HTMLCanvasElement>("picture");
  app.opened.on(() => canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height));
  app.workChanged.on(() => canvas.classList.toggle("alpha", app.draft.alpha));
  playback.drew.on((frame) => {
    byId("catching-up").hidden = frame.caughtUp === null;
    if (frame.caughtUp !== null) {
      byId("catching-up").textContent = `Drawing the frames before… ${Math.floor(100 * frame.caughtUp)}%`;
      return;
    }
    // While the code is broken, a variable's place may not be where it was in the version that runs.
    if (frame.viewError && (app.isBroken || !app.isCurrent)) return;
    if (frame.viewError) {
      toast(`That cannot be shown: ${frame.viewError}.`);
      playback.set({ view: { type: "picture" } });
    }
    if (frame.picture) paint(canvas, pixelsOf(frame, frame.picture));
    showValue(playback.probe && frame.probe);
  });
  app.compiling.on(() => Object.assign(byId("busy"), { hidden: Boolean(playback.heldBecause) }));
  playback.survived.on(() => Object.assign(byId("busy"), { hidden: !playback.isBehind }));
  playback.stateChanged.on(() => {
    if (playback.heldBecause) byId("busy").hidden = true;
    byId("viewing").hidden = playback.view.type === "picture";
    byId("held").hidden = !playback.heldBecause;
    byId("held").firstElementChild?.replaceChildren(playback.heldBecause ?? "");
  });
  byId("viewing").onclick = () => playback.set({ view: { type: "picture" } });
  connectPointer(app, canvas);

  const onKey = (event: KeyboardEvent) => {
    const isShortcut = event.key === "Tab" || /^F\d/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey;
    const held = event.type === "keydown";
    if (!isShortcut) event.preventDefault();
    if (!event.repeat) playback.send({ type: "key", place: event.code, held });
  };
  Object.assign(canvas, { onkeydown: onKey, onkeyup: onKey, onblur: () => playback.send({ type: "unfocused" }) });
}

function connectPointer({ playback }: App, canvas: HTMLCanvasElement): void {
  /** From 0 to 1, from the top left. */
  const moveTo = (x: number, y: number) => {
    const isInside = Math.min(x, y) >= 0 && Math.max(x, y) < 1;
    playback.probe = isInside
      ? [Math.floor(x * canvas.width), canvas.height - 1 - Math.floor(y * canvas.height)]
      : null;
    playback.send({ type: "pointer", at: [x, y] });
  };
  let buttons = 0;
  const onPointer = (event: PointerEvent) => {
    const box = canvas.getBoundingClientRect();
    moveTo((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
    if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
    // Only the first button down and the last one up have events of their own. A drag from elsewhere holds none.
    const now = canvas.hasPointerCapture(event.pointerId) || event.type === "pointerdown" ? event.buttons : 0;
    for (const button of BUTTONS.filter((bit) => ((now ^ buttons) >> bit) & 1)) {
      playback.send({ type: "button", button, held: Boolean((now >> button) & 1) });
    }
    buttons = now;
  };
  Object.assign(canvas, {
    onpointerdown: onPointer,
    onpointermove: onPointer,
    onpointerup: onPointer,
    onpointercancel: onPointer,
    // The menu would take the release of a button that is held.
    oncontextmenu: (event: MouseEvent) => (buttons & 1) === 0 || event.preventDefault(),
  });
  canvas.onpointerleave = () => {
    playback.probe = null;
    playback.send({ type: "pointerLeft" });
  };

  // The same, for the keyboard.
  const [x, y, held] = [
    byId<HTMLInputElement>("pointer-x"),
    byId<HTMLInputElement>("pointer-y"),
    byId<HTMLInputElement>("pointer-held"),
  ];
  const move = () => moveTo((Number(x.value) + 0.5) / canvas.width, 1 - (Number(y.value) + 0.5) / canvas.height);
  x.oninput = y.oninput = move;
  held.onchange = () => {
    move();
    playback.send({ type: "button", button: 0, held: held.checked });
  };
}

function showValue(probe: Frame["probe"]): void {
  byId("value").hidden = !probe;
  if (!probe) return;
  const channel = (text: string, index: number) => {
    const value = Number(text);
    const shown = Number.isFinite(value) ? (Math.abs(value) < 1e6 ? value.toFixed(3) : value.toExponential(2)) : text;
    return h("span", { className: value >= 0 && value <= 1 ? "" : "outside" }, ` ${"rgba"[index]} ${shown}`);
  };
  fill(byId("value"), `${probe.at.join(",")}:`, ...probe.value.map(channel));
}
