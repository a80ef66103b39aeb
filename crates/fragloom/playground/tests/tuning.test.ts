import { resolve } from "node:path";
import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

const EXAMPLES = resolve("../../../examples");
const TRAILS =
  "!window size=48;32\n    !feedback mixer=0.9 glow=25 rotate=0.05\n        !noise scale=0.1 components=3 z=beat\n";

test(
  "feedback is as `render` has it after a seek, an edit, a control and playing",
  MAIN_PATH,
  async ({ playground, page }) => {
    await playground.open({ "a.fl": TRAILS });
    await expect(page.getByLabel("glow", { exact: true })).toHaveAttribute("max", "50");
    for (const time of ["3", "0", "1", "2"]) {
      await playground.set("Time", time);
      await playground.isRendered("a.fl", `--time=${time}`);
    }
    const [edited, tuned] = [TRAILS.replace("0.05", "0.02"), TRAILS.replace("0.05", "0.02").replace("0.9", "0.5")];
    playground.write("edited.fl", edited);
    playground.write("tuned.fl", tuned);
    await playground.type(edited);
    await playground.isRendered("edited.fl", "--time=2");
    await playground.set("mixer", "0.5");
    await playground.isRendered("tuned.fl", "--time=2");
    await playground.choose("Size", "320×180");
    await playground.isRendered("tuned.fl", "--time=2", "--size=320x180");

    await playground.press("Play");
    await expect(page.locator("#time")).toHaveText(/^(2\.[3-9]|[3-9])/);
    await playground.press("Pause");
    await expect(async () => {
      const time = Number.parseFloat(await page.locator("#time").innerText());
      await playground.isRendered("tuned.fl", `--time=${time}`, "--size=320x180");
    }).toPass();
  },
);

test(
  "a control follows its node, holds over a value that moves, and is written in",
  MAIN_PATH,
  async ({ playground, page }) => {
    const [outer, inner] = ["    !adjust exposure=time*0\n", "        !adjust brightness=0\n"];
    const scene = (nodes: string) => `!window size=64;64\n${nodes}            !shader filename='a.glsl'\n`;
    await playground.open({ "s.fl": scene(outer + inner), "a.glsl": toy("1, 0, 0, 1") });
    await page.getByRole("slider", { name: "exposure" }).fill("-1");
    await playground.type(
      `-- A comment\n${scene(`    !blur\n  ${outer}  ${inner}`).replace("  !shader", "    !shader")}`,
    );
    await expect(page.getByRole("group", { name: "!blur" })).toBeVisible();
    await playground.choose("Size", "320×180");
    await expect(page.locator("#picture")).toHaveAttribute("width", "320");
    await playground.shows([188, 0, 0]);

    await playground.type(scene(inner));
    await playground.shows(RED);
    await expect(page.locator("#controls")).toContainText("-1, with nothing to set now");
    await playground.type(scene(outer + inner));
    await playground.shows([188, 0, 0]);
    await playground.press("Write into the code");
    await expect(playground.code).toContainText("!adjust exposure=-1");
    await expect(page.locator(".control.tuned")).toHaveCount(0);
    await playground.shows([188, 0, 0]);
  },
);

test("a value that cannot be drawn can be put back after a reload", async ({ playground, page }) => {
  await playground.open({
    "s.fl": "!window size=64;64 << !shader filename='a.glsl' passes=1",
    "a.glsl": toy("0, 1, 0, 1"),
  });
  await playground.set("passes as a number", "100000");
  await expect(playground.problems).not.toBeEmpty();
  await page.reload();
  await playground.press("Put passes back");
  await playground.shows(GREEN);
});

test("controls reach a shader under a canvas, which is scaled with the size", async ({ playground, page }) => {
  await playground.open({
    "s.fl":
      "!window size=640;360 << !canvas\n    !group shader='a.glsl' baseCol=1;0;0 << !rect point=600;320 size=40 color=1 fill=true",
    "a.glsl": "extern vec3 baseCol;\nvec4 effect(vec4 c, Image t, vec2 u, vec2 s) { return vec4(baseCol, 1); }",
  });
  await expect(page.getByLabel("baseCol", { exact: true })).toHaveValue("#ff0000");
  await playground.set("baseCol", "#0000ff");
  await playground.choose("Size", "320×180");
  await expect(page.locator("#picture")).toHaveAttribute("width", "320");
  await playground.shows(BLUE, [0.98, 0.02]);
  await expect(playground.problems).toBeEmpty();
});

test("models have the controls of their classes, and none of the engine's", async ({ playground, page }) => {
  await playground.serve(`${EXAMPLES}/meshes/entities.fl`);
  await page.goto(playground.address);
  await expect(page.getByRole("group", { name: "!sphere" }).getByLabel("wobble as a number")).toHaveValue("0.1");
  await expect(page.getByRole("group", { name: "!box" })).toHaveCount(1);
  await expect(page.locator("#controls")).not.toContainText("_matrix");
  await playground.set("Time", "0");
  await playground.isRendered(`${EXAMPLES}/meshes/entities.fl`, "--time=0");
  const before = await playground.pixel();
  await page.getByRole("group", { name: "!sphere" }).getByLabel("density as a number").fill("1");
  await expect.poll(() => playground.pixel()).not.toEqual(before);
  await expect(playground.problems).toBeEmpty();
});

test("alpha is shown when it is asked for, and a thumbnail follows its file", async ({ playground, page }) => {
  await playground.open();
  await playground.choose("texture", "fox");
  const alpha = () =>
    page.locator("#picture").evaluate((it: HTMLCanvasElement) => it.getContext("2d")?.getImageData(0, 0, 1, 1).data[3]);
  await expect.poll(alpha).toBe(255);
  await page.getByLabel("Alpha", { exact: true }).check();
  await expect.poll(alpha).toBe(0);
  await expect(page.locator("#picture")).toHaveCSS("background-image", /conic/);

  await playground.drop("#stage", "mine.png", "#ff0000");
  await playground.shows(RED, undefined, page.locator("canvas[data-file='uploads/mine.png']"));
  playground.write("green.glsl", toy("0, 1, 0, 1"));
  playground.run("render", "green.glsl", "--size=8x8", "-o", "uploads/mine.png");
  await playground.shows(GREEN, undefined, page.locator("canvas[data-file='uploads/mine.png']"));
});
