// FRAGLOOM=../../../target/release/fragloom npm run bench

import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { expect, type LaunchOptions, test } from "@playwright/test";
import { Served, toy } from "./support";

/** Runs in the page. */
async function measure(size: string, seconds: number, moves: number) {
  const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
  while (!/^[1-9]/.test(document.querySelector("#time")?.textContent ?? "")) await sleep(100);
  const sizes = document.querySelector("#size") as HTMLSelectElement;
  sizes.value = size;
  sizes.dispatchEvent(new Event("change"));
  await sleep(1000);
  const slider = document.querySelector("[type=range][aria-label=level]") as HTMLInputElement;
  const context = document.querySelector<HTMLCanvasElement>("#picture")?.getContext("2d") as CanvasRenderingContext2D;
  const put = context.putImageData.bind(context);
  let [frames, onFrame] = [0, (_red?: number) => {}];
  context.putImageData = (pixels: ImageData) => {
    put(pixels, 0, 0);
    frames++;
    onFrame(pixels.data[0]);
  };
  const began = performance.now();
  await sleep(1000 * seconds);
  const fps = (1000 * frames) / (performance.now() - began);

  const delays = async () => {
    const all = [];
    for (let move = 1; move <= moves; move++) {
      await sleep(20 + ((move * 7) % 17));
      const moved = performance.now();
      slider.valueAsNumber = move % 2;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise<void>((resolve) => {
        onFrame = (red) => red === 255 * (move % 2) && resolve();
      });
      all.push(Math.round(performance.now() - moved));
    }
    all.sort((a, b) => a - b);
    return { median: all[moves / 2], p95: all[moves * 0.95 - 1], worst: all.at(-1) };
  };
  const playing = await delays();
  document.querySelector<HTMLElement>("#play")?.click();
  const paused = await delays();
  document.querySelector<HTMLElement>("#play")?.click();
  return { fps, playing, paused };
}

/** Playwright has the browser copy every socket message to it, which costs more than the frame. This does not. */
function startChromium({ executablePath = "", args = [] }: LaunchOptions, profile: string) {
  const own = ["--headless", "--remote-debugging-pipe", "--window-size=1360,860", `--user-data-dir=${profile}`];
  if (process.getuid?.() === 0) own.push("--no-sandbox");
  const browser = spawn(executablePath, [...args, ...own], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [orders, answers] = [browser.stdio[3] as Writable, browser.stdio[4] as Readable];
  let [heard, id] = ["", 0];
  answers.on("data", (data) => (heard += data));
  const call = async (method: string, params: object, sessionId?: string) => {
    orders.write(`${JSON.stringify({ id: ++id, method, params, sessionId })}\0`);
    for (;;) {
      const messages = heard.split("\0").slice(0, -1);
      const answer = messages.map((json) => JSON.parse(json)).find((message) => message.id === id);
      if (answer) return answer.result;
      await once(answers, "data");
    }
  };
  return { browser, call };
}

test("frames a second, and milliseconds from a slider to its pixels", async ({ launchOptions }) => {
  const served = new Served();
  served.write("a.glsl", toy("level, .5 + .5 * cos(iTime + p / iResolution.xy * 3.), 1", "uniform float level;"));
  await served.serve("a.glsl");
  const { browser, call } = startChromium(launchOptions, `${served.scratch}/profile`);
  try {
    const { targetId } = await call("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
    await call("Page.navigate", { url: served.address }, sessionId);
    for (const size of ["320×180", "1920×1080", "640×360"]) {
      const script = { expression: `(${measure})("${size}", 5, 60)`, awaitPromise: true, returnByValue: true };
      const figures: Awaited<ReturnType<typeof measure>> = (await call("Runtime.evaluate", script, sessionId)).result
        .value;
      console.log(size, figures);
      if (size !== "640×360") continue;
      expect(figures.fps).toBeGreaterThan(59);
      expect(figures.playing.p95).toBeLessThan(50);
    }
  } finally {
    if (browser.kill()) await once(browser, "exit");
    await served.remove();
  }
});
