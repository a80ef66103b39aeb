import { expect } from "@playwright/test";
import { RED, test, toy } from "./support";

test("the value under the pointer is not clamped, and marks show what is out of range", async ({
  playground,
  page,
}) => {
  const value = "p.x < 160. ? -.5 : p.x < 320. ? 2.5 : p.x < 480. ? uintBitsToFloat(0x7fc00000u + uint(p.y)) : 1.";
  await playground.open({ "a.glsl": toy(`${value}, 0, 0, 1`) });
  await playground.shows(RED, [0.4, 0.5]);
  for (const [x, text] of [
    [0.1, "r -0.500"],
    [0.4, "r 2.500"],
    [0.6, "r NaN"],
  ] as const) {
    await playground.pointAt(x, 0.5);
    await expect(page.locator("#value")).toContainText(text);
  }
  expect(String(playground.run("render", "a.glsl", "--probe=200,5"))).toBe("2.5 0 0 1\n");
  await playground.tab("Inside");
  await page.getByLabel("Mark values out of range").check();
  await playground.shows([0, 102, 255], [0.1, 0.5]);
  await playground.shows([255, 102, 0], [0.4, 0.5]);
  await playground.shows([255, 0, 255], [0.6, 0.5]);
  await playground.shows([64, 64, 64], [0.9, 0.5]);
});

test("a buffer has a thumbnail and a time, and looking does not move it on", async ({ playground, page }) => {
  const channel = 'iChannel0 = { type = "buffer_a" }';
  await playground.open({
    "shadertoy.toml": `[buffer_a]\nfile = "a.glsl"\n${channel}\n[image]\nfile = "image.glsl"\n${channel}`,
    "a.glsl": toy("0, .5, texture(iChannel0, vec2(.5)).b + 1., 1"),
    "image.glsl": toy("texture(iChannel0, vec2(.5)).b, 0, 0, 1"),
  });
  await playground.shows(RED);
  await playground.press("Pause");
  await playground.press("Restart");
  await playground.tab("Inside");
  const buffer = page.getByRole("button", { name: /Buffer A \d+\.\d ms/ });
  await playground.shows([0, 128, 255], undefined, buffer.locator("canvas"));
  await buffer.click();
  await playground.shows([0, 128, 255]);
  for (const count of [1, 2, 3]) {
    await playground.pointAt(count / 4, 0.5);
    await expect(page.locator("#value")).toContainText(`g 0.500 b ${count}.000`);
    await playground.press("Next frame");
  }
});

const WITH_A_VARIABLE = {
  "snippet.frag": "vec2 inner = vec2(.2, 1.);\ninner.x *= 2.;\ngl_FragColor = vec4(1, 0, 0, 1);",
  "toy.glsl": toy(
    "f(), 0, 0, 1",
    "float f() { for (int i = 0; i < 3; i++) { vec2 inner = vec2(.2 * float(i), 1); } return 1.; }",
  ),
  "love.glsl":
    "vec4 f(vec2 inner) { return vec4(1, 0, 0, 1); }\nvec4 effect(vec4 c, Image t, vec2 u, vec2 s) { return f(vec2(.4, 1)); }",
  "flitter.frag":
    "\x24{HEADER}\nin vec2 coord; out vec4 color;\nvoid main() { vec2 inner = vec2(.4, 1); color = vec4(1, 0, 0, 1); }",
  "trial.glsl":
    "in vec2 uv; out vec4 color;\nvoid main() { color = vec4(1, 0, 0, 1); }\nvoid main@after() { vec2 inner = vec2(.4, 1); }",
};

test("a variable that is chosen in the editor becomes the picture, in every dialect", async ({ playground, page }) => {
  await playground.open(WITH_A_VARIABLE);
  for (const name of Object.keys(WITH_A_VARIABLE)) {
    await page.goto(`${playground.address}#open=file:${name}`);
    await expect(page.locator("#title")).toHaveText(name);
    await playground.shows(RED);
    await playground.code.getByText("inner").last().click();
    await playground.press("Show variable");
    await playground.shows([102, 255, 0]);
  }
  await playground.code.press("ControlOrMeta+Home");
  await page.keyboard.insertText("// é moves it\nuniform float later;\n");
  await page.keyboard.press("ControlOrMeta+End");
  for (const _ of ", 1); }") await page.keyboard.press("ArrowLeft");
  await page.keyboard.insertText(" * 2.");
  await playground.shows([204, 255, 0]);
  await playground.code
    .getByText("void")
    .first()
    .click({ modifiers: ["Alt"] });
  await expect(page.locator("#toast")).toContainText("no fragment shader of this frame names a variable there");
  await playground.shows(RED);
});

test("a variable is shown before a discard, in a loop's condition, and under a canvas", async ({
  playground,
  page,
}) => {
  const love =
    "vec4 effect(vec4 c, Image t, vec2 u, vec2 s) { vec2 inner = vec2(.4, s.y < 8.); return vec4(1, 0, 0, 1); }";
  await playground.open({
    "discard.glsl": toy(
      "f(p), 0, 0, 1",
      "float f(vec2 p) { vec2 inner = vec2(.4, 1); while (true) if (p.y > 9.) discard; else return 1.; }",
    ),
    "loop.glsl": toy(
      "f(), 0, 0, 1",
      "float f() { vec2 v = vec2(0, 1), inner = v; while (inner.x < .3) { v.x += .2; inner = v; } return 1.; }",
    ),
    "canvas.fl": "!window size=64;64 << !canvas << !group shader='love.glsl' << !rect size=64 color=1 fill=true",
    "love.glsl": love,
  });
  for (const [name, index] of [
    ["discard.glsl", 0],
    ["loop.glsl", 1],
    ["canvas.fl", 0],
  ] as const) {
    await playground.goTo(`file:${name}`);
    await expect(page.locator("#title")).toHaveText(name);
    await playground.shows(RED, [0.5, 0]);
    if (name === "canvas.fl") await playground.tab("love.glsl");
    await playground.code.getByText("inner").nth(index).click();
    await playground.press("Show variable");
    await playground.shows([102, 255, 0], [0.5, 1]);
  }
});

test("the profile puts the dearest line first, leads to it, and follows an edit", async ({ playground, page }) => {
  const heavy = "float heavy(float x) {\n  for (int i = 0; i < 50; i++) x = sin(x) * cos(x + 1.);\n  return x;\n}";
  await playground.open({ "a.glsl": toy("1, heavy(p.x * p.y) / 1e4, 0, 1", heavy) });
  await playground.shows(RED);
  await playground.tab("Profile");
  const first = (name: string) => page.getByRole("table", { name }).getByRole("row").first();
  await expect(first("By line")).toContainText(/^\d\d\.\d%a\.glsl:2for \(int i/);
  await expect(first("By function")).toContainText("heavy");
  await playground.press("a.glsl:2");
  await expect(page.locator(".cm-activeLine")).toContainText("for (int i");
  await playground.type(toy("0, 1, heavy(p.x * p.y) / 1e4, 1", `\n\n${heavy}`));
  await expect(first("By line")).toContainText("a.glsl:4");
});
