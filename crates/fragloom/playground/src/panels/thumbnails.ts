import type { App } from "../app";
import { h, paint } from "../dom";
import { pixelsOf } from "../protocol";

/** Gives a function that makes a canvas for a file. It is painted again when the disk changes. */
export function connectThumbnails({ errands, playback }: App): (file: string) => HTMLCanvasElement {
  const pictures = new Map<string, Promise<ImageData | null>>();
  const draw = async (file: string) => {
    const reply = await errands.run({ type: "thumbnail", file });
    return reply.type === "still" ? pixelsOf(reply, { offset: 0, size: reply.size }) : null;
  };
  const show = async (canvas: HTMLCanvasElement) => {
    const file = canvas.dataset.file ?? "";
    if (!pictures.has(file)) pictures.set(file, draw(file));
    paint(canvas, (await pictures.get(file)) ?? new ImageData(1, 1));
  };
  playback.painter.changed.on((hasFiles) => {
    if (!hasFiles) return;
    pictures.clear();
    document.querySelectorAll<HTMLCanvasElement>("canvas[data-file]").forEach(show);
  });
  return (file) => {
    const canvas = h("canvas", { className: "thumbnail" });
    canvas.dataset.file = file;
    show(canvas);
    return canvas;
  };
}
