// FRAGLOOM=../../../target/release/fragloom npm run bench

import { expect } from "@playwright/test";
import { test, toy } from "./support";

test("frames a second, and the time from a slider's event to its pixels", async ({ playground, page }) => {
  const colour = "level, .5 + .5 * cos(iTime + p / iResolution.xy * 3.), 1";
  await playground.open({ "a.glsl": toy(colour, "uniform float level;") });
  await expect(page.locator("#time")).toHaveText(/^[1-9]/);

  const measure = (seconds: number) =>
    page.evaluate(async (seconds) => {
      const context = document
        .querySelector<HTMLCanvasElement>("#picture")
        ?.getContext("2d") as CanvasRenderingContext2D;
      const slider = document.querySelector("[type=range][aria-label=level]") as HTMLInputElement;
      const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
      let onFrame = (_red: number) => {};
      context.putImageData = (pixels: ImageData) => {
        CanvasRenderingContext2D.prototype.putImageData.apply(context, [
          pixels,
          0,
          0,
          0,
          0,
          pixels.width,
          pixels.height,
        ]);
        onFrame(pixels.data[0] ?? 0);
      };
      let frames = 0;
      onFrame = () => frames++;
      const began = performance.now();
      await sleep(1000 * seconds);
      const fps = (1000 * frames) / (performance.now() - began);

      const delays = [];
      for (let move = 1; move <= 100; move++) {
        await sleep(20 + ((move * 7) % 17));
        const moved = performance.now();
        slider.valueAsNumber = move % 2;
        slider.dispatchEvent(new Event("input", { bubbles: true }));
        await new Promise<void>((resolve) => {
          onFrame = (red) => red === 255 * (move % 2) && resolve();
        });
        delays.push(performance.now() - moved);
      }
      delays.sort((a, b) => a - b);
      return { fps, median: delays[49] ?? 0, high: delays[94] ?? 0, worst: delays[99] ?? 0 };
    }, seconds);

  const playing = await measure(10);
  await playground.press("Pause");
  const paused = await measure(0);
  console.log(`640x360: ${playing.fps.toFixed(1)} fps`);
  for (const [name, { median, high, worst }] of Object.entries({ playing, paused })) {
    console.log(
      `slider, ${name}: median ${median.toFixed(1)} ms, 95% ${high.toFixed(1)} ms, worst ${worst.toFixed(1)} ms`,
    );
  }
  expect(playing.fps).toBeGreaterThan(59);
  expect(playing.high).toBeLessThan(50);
});
