import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

test(
  "an error is underlined at its place, and the last good shader plays on",
  MAIN_PATH,
  async ({ playground, page }) => {
    await playground.open({ "a.glsl": toy("iMouse.z > 0., 0, 1, 1") });
    await playground.shows(BLUE);
    await expect(page.locator(".tok-typeName").first()).toHaveText("void");
    await playground.type(toy("1, 0, mistake, 1", "// é 🎨"));
    await expect(playground.problems).toContainText("a.glsl:3:20");
    await expect(page.locator(".cm-lintRange-error")).toHaveText("mistake");
    await playground.pointAt(0.5, 0.5);
    await page.mouse.down();
    await playground.shows([255, 0, 255]);
    await page.mouse.up();
    await playground.type(toy("0, 1, 0, 1"));
    await playground.shows(GREEN);
    await expect(playground.problems).toBeEmpty();
  },
);

test("completion offers built-ins, uniforms, nodes, attributes and choices", async ({ playground, page }) => {
  const files = {
    "s.fl": "!window size=64;64\n    !shader filename='a.glsl'\n",
    "a.glsl": toy("1, gain, 0, 1", "uniform float gain;"),
  };
  await playground.open(files);
  await playground.shows(RED);
  const offers = async (before: string, typed: string, label: string | RegExp) => {
    await playground.type(before);
    await page.keyboard.type(typed);
    await expect(page.locator(".cm-tooltip-autocomplete [role=option]").first()).toContainText(label);
    await page.keyboard.press("Escape");
  };
  await page.getByLabel("As you type").uncheck();
  await offers("!vi", "g", "vignette");
  await offers("!kaleid se", "g", "segments");
  await offers("!vignette fade=:c", "u", "cubic");
  await offers("!window << !shader filename='a.glsl' ga", "i", "gainuniform float");
  await playground.tab("a.glsl");
  await offers("smooths", "t", /smoothstep\(.+, .+, .+\)/);
  await offers("iReso", "l", "iResolution");
  const above = `${files["a.glsl"]}// é 🎨\nstruct Ray { float reach; };\nfloat f(Ray ray) { return `;
  await offers(`${above}ga`, "i", "gainuniform float");
  await offers(`${above}ray`, ".", "reach");
});

test("hovering over a name shows its declaration and its meaning", async ({ playground, page }) => {
  await playground.open({ "a.glsl": toy("1, 0. * iTime, 0, 1", "// é 🎨") });
  await playground.shows(RED);
  await playground.code.getByText("iTime").hover();
  await expect(page.locator(".tip")).toContainText(/uniform float iTime.*seconds since the start/);
});

test("each file of a project has a tab, and an error leads to its own", async ({ playground, page }) => {
  await playground.open({
    "shadertoy.toml": '[common]\nfile = "./lib/common.glsl"\n[image]\nfile = "image.glsl"\n',
    "lib/common.glsl": "const vec3 INK = vec3(1, 0, 0);",
    "image.glsl": toy("INK, 1"),
  });
  await playground.shows(RED);
  await expect(page.locator("#files [role=tab]")).toHaveText(["shadertoy.toml", "image.glsl", "lib/common.glsl"]);
  await playground.tab("common.glsl");
  await playground.type("const vec3 INK = vec3(0, 0, 1);");
  await playground.shows(BLUE);
  await playground.type("const vec3 INK = ;");
  await playground.tab("image.glsl");
  await playground.press(/common\.glsl:1:/);
  await expect(playground.code).toHaveText("const vec3 INK = ;");
});

test("a project's JSON is split into tabs in a folder of its own, and is left as it was", async ({
  playground,
  page,
}) => {
  const renderpass = [
    { type: "common", inputs: [], outputs: [], code: "const vec3 INK = vec3(0, 0, 1);" },
    { type: "image", inputs: [], outputs: [], code: toy("INK, 1") },
  ];
  const json = JSON.stringify({ info: { name: "Ink" }, renderpass });
  await playground.open({ "ink.json": json, "ink/image.glsl": "taken" });
  await playground.shows(BLUE);
  await playground.press("Split into tabs");
  await playground.tab("common.glsl");
  await playground.type("const vec3 INK = vec3(1, 0, 0);");
  await playground.shows(RED);
  await expect(page.locator("#collection")).toBeHidden();
  expect(["ink.json", "ink/image.glsl", "ink-2/image.glsl"].map((name) => playground.read(name))).toEqual([
    json,
    "taken",
    toy("INK, 1"),
  ]);
});

test("every starter draws a picture with no problem", async ({ playground, page }) => {
  await playground.open();
  const dialects = ["Shadertoy mainImage", "Shadertoy project", "LÖVE", "WebGL", "Flitter", "Trial", "Scene"];
  for (const name of dialects) {
    await playground.press("Open");
    await page.getByRole("dialog").getByRole("button", { name }).first().click();
    await expect(page.locator("#title")).toContainText(name.replace(" mainImage", ""));
    await expect.poll(async () => Math.max(...(await playground.pixel([0.52, 0.52]))), name).toBeGreaterThan(0);
    await expect(playground.problems).toBeEmpty();
  }
});

test("it all works by keyboard, and fits a phone", async ({ playground, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await playground.open({ "a.glsl": toy("level, 0, 1, 1", "uniform float level;") });
  await playground.shows(BLUE);
  const tabTo = async (selector: string) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      expect(presses).toBeLessThan(40);
      if (await page.locator(".cm-content:focus").count()) await page.keyboard.press("Escape");
      await page.keyboard.press("Tab");
    }
  };
  await tabTo("[type=range][aria-label=level]");
  await page.keyboard.press("End");
  await playground.shows([255, 0, 255]);
  await tabTo("#tool-tabs [role=tab]");
  await page.keyboard.press("ArrowRight");
  await tabTo("#pointer-x");
  await page.keyboard.type("7");
  await expect(page.locator("#value")).toHaveText("7,0: r 1.000 g 0.000 b 1.000 a 1.000");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await tabTo("#learn");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "One colour" })).toBeVisible();
});
