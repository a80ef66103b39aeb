import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

test("sliders, pickers and toggles set uniforms, and send no code", MAIN_PATH, async ({ playground, page }) => {
  const sent: string[] = [];
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => sent.push(String(payload))));
  const uniforms = "uniform float gain = 4.; // 0..4\nuniform vec3 tint = vec3(1, 0, 0);\nuniform bool swap;";
  const shader = toy("(swap ? tint.bgr : tint) * gain / 4., 1", uniforms);
  await playground.open({ "a.glsl": shader });
  await playground.shows(RED);
  await playground.press("Next frame");
  await expect(page.getByLabel("gain", { exact: true })).toHaveAttribute("max", "4");
  await playground.set("gain", "2");
  await playground.shows([128, 0, 0]);
  sent.length = 0;
  await playground.set("tint", "#ff8000");
  await page.getByLabel("swap", { exact: true }).check();
  await playground.shows([0, 64, 128]);
  await playground.press("Put gain back");
  await playground.shows([0, 128, 255]);
  expect(sent.join()).not.toContain("mainImage");

  await playground.type(shader.replace("vec3(1, 0, 0)", "vec3(0, 1, 0)"));
  await playground.shows(GREEN);
});

test("named choices make a menu", async ({ playground, page }) => {
  await playground.open({
    "a.glsl": toy("hue == 0, hue == 1, hue == 2, 1", "uniform int hue = 1; // red | green | blue"),
  });
  await playground.shows(GREEN);
  await expect(page.getByLabel("hue", { exact: true })).toHaveValue("green");
  await page.getByLabel("hue", { exact: true }).selectOption("blue");
  await playground.shows(BLUE);
});

test("each colour of an array has its own picker", async ({ playground }) => {
  await playground.open({
    "a.glsl": toy("colours[1].rgb + tints[3], 1", "uniform vec4 colours[3];\nuniform vec3 tints[4]; // colours"),
  });
  await playground.set("colours 2", "#ff0000");
  await playground.set("tints 4", "#0000ff");
  await playground.shows([255, 0, 255]);
});

test("a node's attributes have controls, set or not", async ({ playground, page }) => {
  const scene = "!window size=64;64\n    !adjust exposure=0\n        !shader filename='a.glsl' level=1\n";
  await playground.open({ "s.fl": scene, "a.glsl": toy("level, 0, 0, 1", "uniform float level;") });
  await playground.shows(RED);
  await playground.set("exposure", "-1");
  await playground.shows([188, 0, 0]);
  await page.getByRole("group", { name: "!adjust" }).getByText("Other attributes").click();
  await playground.set("hue as a number", "0.3333");
  await playground.shows([0, 188, 0]);
  await playground.set("level", "0");
  await playground.shows([0, 0, 0]);
});

test(
  "play, pause, scrub, step, restart and size; a paused picture is lossless",
  MAIN_PATH,
  async ({ playground, page }) => {
    await playground.open({ "a.glsl": toy("iTime / 25.5, fract(p.x * p.y / 7.3), iResolution.x / 1600., 1") });
    const time = page.locator("#time");
    await expect(time).not.toHaveText("0.00 s");
    await playground.press("Pause");
    await playground.set("Time", "10");
    await expect(time).toHaveText("10.00 s");
    await playground.press("Next frame");
    await expect(time).toHaveText("10.02 s");
    await page.getByLabel("Size").selectOption("320×180");
    await expect.poll(async () => (await playground.pixel()).filter((_, at) => at !== 1)).toEqual([100, 51]);

    await playground.isRendered("a.glsl", "--size=320x180", "--frame=601");

    await playground.press("Restart");
    await expect(time).toHaveText("0.00 s");
    await playground.press("Play");
    await expect(time).not.toHaveText("0.00 s");
  },
);

test("the mouse and the keyboard reach a project", async ({ playground, page }) => {
  const colour = "iMouse.xy / iResolution.xy * step(.5, iMouse.z), texelFetch(iChannel0, ivec2(65, 0), 0).x, 1";
  await playground.open({
    "shadertoy.toml": '[image]\nfile = "a.glsl"\niChannel0 = { type = "keyboard" }',
    "a.glsl": toy(colour),
  });
  await expect(page.getByRole("tab", { name: "a.glsl" })).toBeVisible();
  await playground.pointAt(0.2, 0.8);
  await page.mouse.down();
  await playground.shows([51, 204, 0]);
  await page.mouse.up();
  await page.keyboard.down("a");
  await playground.shows(BLUE);
  await page.keyboard.up("a");
  await playground.shows([0, 0, 0]);
});

test("a page that falls behind has one frame on its way, never a queue", async ({ playground, page }) => {
  let [owed, most, frames] = [0, 0, 0];
  await page.routeWebSocket(/socket/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((order) => {
      owed += Number(String(order).includes('"frame"'));
      most = Math.max(most, owed);
      server.send(order);
    });
    server.onMessage((reply) => {
      const isFrame = reply.includes('"type":"frame"');
      setTimeout(() => {
        [owed, frames] = [owed - Number(isFrame), frames + Number(isFrame)];
        socket.send(reply);
      }, 250);
    });
  });
  await playground.open({
    "s.fl": "!window size=8;8\n    !shader filename='a.glsl'",
    "a.glsl": toy("0, iTime > 1., 0, 1"),
  });
  await playground.shows(GREEN);
  // Sixty frames were due by then, and the slow page was sent a handful.
  expect([most, frames < 30]).toEqual([1, true]);
});
