import type { App } from "./app";
import { ask, showDialog, toast } from "./dialogs";
import { byId, h, menu } from "./dom";
import { stemOf } from "./names";
import { type Format, reasonOf, type Size } from "./protocol";
import { Painter } from "./server";
import { commandOf } from "./work/command";

const MAX_SECONDS = 600;
const AS_SHOWN = "As shown";
/** The longer sides of the larger sizes that are offered. */
const LARGER = [1280, 1920, 3840];

/** It is of the code in the picture, whatever has been typed since. */
export async function download(app: App): Promise<void> {
  const { running, draft, loaded, playback } = app;
  if (!running) return toast("There is no picture to download yet.");
  const canvas = byId<HTMLCanvasElement>("picture");
  const longer = Math.max(canvas.width, canvas.height);
  const scaled = (side: number) =>
    [canvas.width, canvas.height].map((own) => 2 * Math.round((own * side) / longer / 2));
  const sizes = [
    ...LARGER.filter((side) => side > longer).map(scaled),
    ...(loaded.inputSize ? [loaded.inputSize] : []),
  ];
  const size = menu("Size of the download", [AS_SHOWN, ...new Set(sizes.map((it) => it.join("×")))]);
  const seconds = h("input", { type: "number", ariaLabel: "Seconds", value: "5", step: "any", required: true });
  Object.assign(seconds, { min: "0.1", max: `${MAX_SECONDS}` });
  const [fps, kind] = [menu("Frames a second", ["60", "30", "25"]), menu("Format", ["mp4", "webm", "gif"])];
  const content = h(
    "div",
    { className: "stack" },
    h("p", { className: "muted" }, "A PNG is of this moment. A video starts at time 0. The controls stay as they are."),
    h("div", { className: "line" }, "Size", size),
    h("div", { className: "line" }, seconds, "seconds at", fps, "fps, as", kind),
    !draft.start && h("p", { className: "muted" }, "From what is saved: ", h("code", {}, commandOf(app))),
  );
  const choice = await ask("Download", content, ["PNG", "Video"]);
  if (!choice) return;
  const format = choice === "PNG" ? "png" : (kind.value as Format);
  const name = `${stemOf(running.entry)}.${format}`;
  if (format === "png" && size.value === AS_SHOWN) return canvas.toBlob((blob) => blob && hand(blob, name));

  const [painter, bar] = [new Painter(), h("progress", { ariaLabel: "Progress" })];
  const dialog = showDialog(`Making ${name}`, bar);
  dialog.addEventListener("close", () => painter.close());
  painter.progressed.on((value) => Object.assign(bar, { value }));
  const chosen = size.value === AS_SHOWN ? running.size : (size.value.split("×").map(Number) as Size);
  const sketch = { ...running, size: chosen, alpha: running.alpha && format !== "mp4" };
  const timing =
    format === "png"
      ? { seconds: playback.time, fps: null }
      : { seconds: seconds.valueAsNumber, fps: Number(fps.value) };
  const reply = await painter.send({ job: { type: "download", sketch, tunings: draft.tunings, format, ...timing } });
  if (reply.type === "download") hand(new Blob([reply.bytes]), name);
  else if (dialog.open) toast(`${name} was not made: ${reasonOf(reply)}`);
  dialog.close();
}

function hand(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
