import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

test(
  "a lone shader grows into a project, which is saved and rendered as it looked",
  MAIN_PATH,
  async ({ playground, page }) => {
    const read = (index: number) => `texture(iChannel${index}, 2. * p / iResolution.xy)`;
    await playground.open({ "a.glsl": toy(`${read(0)} * ${read(1)}`) });
    await playground.choose("iChannel0", "meadow");
    await playground.choose("iChannel0 wrap", "clamp");
    await playground.choose("iChannel1", "Buffer A");
    await expect(playground.tabs).toHaveText(["a.shadertoy.toml", "a.glsl", "buffer_a.glsl"]);
    await playground.choose("Buffer A iChannel0", "Buffer A");
    await playground.choose("Image iChannel1 filter", "nearest");
    await playground.tab("buffer_a.glsl");
    await playground.type(toy(`${read(0)} + .02`));
    await playground.press("+ Files");
    await playground.press("Common");
    await expect(playground.code).toContainText("a part of every pass");
    await expect(playground.problems).toBeEmpty();
    expect(existsSync(join(playground.folder, "buffer_a.glsl"))).toBe(false);

    await playground.press("Save");
    await expect(page.locator("#title")).toHaveText("a.shadertoy.toml");
    expect(playground.read("a.shadertoy.toml")).toContain(
      '{ type = "texture", file = "built-in/meadow.png", wrap = "clamp" }',
    );
    await playground.isAsItsCommandSays();

    await playground.press("Remove Buffer A");
    await expect(page.getByLabel("Image iChannel1", { exact: true })).toHaveValue("");
    await playground.press("Save");
    await expect.poll(() => existsSync(join(playground.folder, "buffer_a.glsl"))).toBe(false);
    await playground.restore("Before removing Buffer A", "+ .02");
    await expect(playground.tabs).toHaveCount(4);
  },
);

test("a lone shader gets the keyboard, with Ctrl and Alt, and a chord of buttons lets go", async ({
  playground,
  page,
}) => {
  const key = (code: number) => `texelFetch(iChannel0, ivec2(${code}, 0), 0).x`;
  await playground.open({ "a.glsl": toy(`${key(17)}, ${key(18)}, iMouse.z > 0., 1`) });
  await playground.choose("iChannel0", "Keyboard");
  await expect(playground.tabs).toHaveCount(2);
  await playground.pointAt(0.5, 0.5);
  await page.mouse.down();
  await playground.shows(BLUE);
  await page.mouse.down({ button: "right" });
  await page.mouse.up();
  await page.mouse.up({ button: "right" });
  await page.keyboard.down("Control");
  await playground.shows(RED);
  await page.keyboard.down("Alt");
  await page.keyboard.up("Control");
  await playground.shows(GREEN);
});

test("a project shows its channels, and an upload takes a free one", async ({ playground, page }) => {
  await playground.serve();
  await playground.goTo("starter:paint");
  const channel = (name: string) => page.getByLabel(name, { exact: true });
  await expect(channel("Buffer A iChannel1")).toHaveValue(":keyboard");
  await playground.drop("#editor", "mine.png", "#00ff00");
  await expect(channel("Image iChannel1")).toHaveValue("uploads/mine.png");
  await expect(channel("Image iChannel0")).toHaveValue(":buffer_a");
  await playground.tab("image.glsl");
  await playground.type(toy("texture(iChannel1, p)"));
  await playground.shows(GREEN);
  await playground.press("Save");
  await playground.name("deep/paint");
  await expect(page.locator("#title")).toHaveText("deep/paint/shadertoy.toml");
  await playground.isAsItsCommandSays();
});

test("a file that is named can be made, renamed and removed; an empty one made outside is noticed", async ({
  playground,
}) => {
  await playground.open({ "in/a.glsl": toy("INK, 1", '#include "ink.glsl"') });
  await playground.press("Create ink.glsl");
  await playground.type("vec3 INK = vec3(0, 1, 0);");
  await playground.shows(GREEN);
  await playground.press("Save");
  await expect(playground.toast).toHaveText("Saved ink.glsl");
  await playground.press("+ Files");
  await playground.press("Rename…");
  await playground.name("lib/paint");
  await expect(playground.tabs).toHaveText(["a.glsl", "lib/paint.glsl"]);
  await playground.press("Save");
  await expect.poll(() => existsSync(join(playground.folder, "in/ink.glsl"))).toBe(false);
  expect(String(playground.run("render", "in/a.glsl", "--probe=0,0"))).toBe("0 1 0 1\n");

  await playground.press("+ Files");
  await playground.press("Remove");
  await expect(playground.problems).toContainText("it has been removed");
  await playground.type(toy("0, 0, 1, 1", '#include "later.glsl"'));
  await expect(playground.problems).toContainText("Create later.glsl");
  playground.write("in/later.glsl", "");
  await playground.shows(BLUE);
});

test("what is saved has its built-in pictures, and its tuned values", async ({ playground, page }) => {
  await playground.serve();
  await playground.goTo("starter:scene");
  await playground.set("rotation as a number", "0.1");
  await playground.press("Save");
  await playground.name("deep/er");
  await expect(page.locator("#title")).toHaveText("deep/er/scene.fl");
  expect(playground.read("deep/er/scene.fl")).toContain("segments=12 rotation=0.1\n");
  await playground.isAsItsCommandSays();

  await playground.goTo("starter:snippet");
  await playground.set("corners top left", "#00ff00");
  await playground.press("Save");
  await playground.name("tinted");
  await expect(page.locator("#title")).toHaveText("tinted.frag");
  await playground.isAsItsCommandSays();
  await playground.press("+ Files");
  await playground.press("Put it in a scene");
  await expect(page.getByRole("button", { name: "Write into the code" })).toBeVisible();
  await playground.press("Save");
  await playground.press("Save");
  await expect(page.locator("#title")).toHaveText("tinted.fl");
  await playground.isRendered("tinted.fl", "--time=0");
  await playground.isRendered(
    "tinted.frag",
    "--time=0",
    "--size=640x360",
    "-i",
    "built-in/sunset.png",
    "-D",
    "corners=1;1;1;1;1;1;1;1;0;1;0;1;1;1;1;1",
  );
});

test("one of a file's shaders is chosen, and split once into tabs that all show", async ({ playground, page }) => {
  const pass = (type: string, code: string, id = "") => ({ type, inputs: [], outputs: id ? [{ id }] : [], code });
  const buffers = ["a", "b", "c"].map((id) => pass("buffer", toy("1"), id));
  const shader = (name: string, colour: string) => ({
    info: { name },
    renderpass: [...buffers, pass("image", toy(colour))],
  });
  await page.setViewportSize({ width: 1280, height: 720 });
  await playground.open({
    "a long name for some shaders.json": JSON.stringify([shader("Red", "1, 0, 0, 1"), shader("Blue", "0, 0, 1, 1")]),
  });
  await playground.choose("Shader", "2: Blue");
  await playground.shows(BLUE);
  await page.getByRole("button", { name: "Split into tabs" }).dblclick();
  await expect(playground.tabs).toHaveCount(5);
  for (const tab of await playground.tabs.all()) await expect(tab).toBeInViewport({ ratio: 1 });
  await playground.shows(BLUE);
  expect(existsSync(join(playground.folder, "a long name for some shaders-2"))).toBe(false);
  await page.getByRole("button", { name: "Open" }).dblclick();
  await expect(page.getByRole("dialog")).toHaveCount(1);
});

test("Enter after a word makes a line, and Tab completes", async ({ playground, page }) => {
  await playground.open({ "a.glsl": toy("1") });
  const typeWord = async (word: string, key: string) => {
    await playground.type("void f(float elsewhere) { if (true) {} ");
    await page.keyboard.type(word);
    await expect(page.locator(".cm-tooltip-autocomplete")).toBeVisible();
    // The editor ignores keys for a moment after its list opens.
    await page.waitForTimeout(200);
    await page.keyboard.press(key);
  };
  await typeWord("else", "Enter");
  await expect(page.locator(".cm-line")).toHaveText([/else$/, ""]);
  await typeWord("elsew", "Tab");
  await expect(page.locator(".cm-line")).toHaveText([/elsewhere$/]);
});
