import { readdirSync, readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { parse } from "smol-toml";
import type { Course } from "../src/templates";
import { MAIN_PATH, type Playground, test } from "./support";

for (const file of readdirSync("content/lessons")) {
  const { lesson: lessons } = parse(readFileSync(`content/lessons/${file}`, "utf8")) as unknown as Course;

  test(`in ${file}, each start differs from its target and each solution matches`, async ({ playground, page }) => {
    await playground.serve();
    await page.goto(`${playground.address}#open=lesson:${lessons[0]?.id}`);
    for (const lesson of lessons) {
      if (lesson !== lessons[0]) await playground.press("Next");
      await expect(page.getByRole("heading", { name: lesson.title })).toBeVisible();
      await expect(page.locator("#verdict"), lesson.id).toHaveText(/^Not yet/);
      await playground.press("Solution");
      await expect(page.locator("#verdict"), lesson.id).toHaveText(/^The solution matches/);
      await expect(playground.problems).toBeEmpty();
    }
    await playground.press("Lessons");
    await expect(page.locator(".entry")).not.toHaveCount(0);
    await expect(page.locator(".entry.solved")).toHaveCount(0);
  });
}

test("a learner's own answer counts, and is remembered", MAIN_PATH, async ({ playground, page }) => {
  await playground.open();
  await playground.press("Lessons");
  await playground.press("1. One colour");
  await playground.shows([255, 128, 0], undefined, page.getByLabel("The target picture"));
  await playground.press("Hint");
  await expect(page.getByText("The first three numbers")).toBeVisible();
  await playground.type("gl_FragColor = vec4(2, 1, 0, 2) / 2.;");
  await expect(page.locator("#verdict")).toHaveText("It matches!");
  await page.reload();
  await playground.press("Lessons");
  await expect(page.locator(".entry.solved")).toHaveText("1. One colour");
});

const edited = async ({ code }: Playground, piece: string, better: string) =>
  (await code.locator(".cm-line").allTextContents()).join("\n").replace(piece, better);

test("an answer must do the task, in any right way", async ({ playground, page }) => {
  await playground.serve();
  for (const [id, piece, answer, verdict] of [
    ["one-colour", "0.1, 0.3, 0.6, 1.0", "1.0, 0.5, 0.0, 0.3", /^Not yet: 0%/],
    ["love-externs", "size = 1.0", "size = 16.0", /must follow the slider/],
    ["love-time", "20.0;", "20.0 + 1.5;", /must follow time/],
    [
      "love-feedback",
      "return vec4(spark",
      "if (spark.r > before.r) return vec4(spark, 1.); return vec4(.95 * before",
      /^It matches/,
    ],
    ["love-coordinates", "return Texel", "if (pixel.y >= 320.) return vec4(0, 0, 0, 1); return Texel", /^It matches/],
  ] as const) {
    await playground.goTo(`lesson:${id}`);
    await expect(page.locator("#verdict")).toHaveText(/^Not yet: \d/);
    await playground.type(await edited(playground, piece, answer));
    await playground.isStored();
    await page.reload();
    await expect(page.locator("#verdict"), id).toHaveText(verdict);
  }
});

test("a lesson's corners are there from the start and go back to its own, and trying others costs nothing", async ({
  playground,
  page,
}) => {
  await playground.serve();
  await playground.goTo("lesson:corners");
  await playground.set("corners bottom left", "#0000ff");
  await playground.choose("Size", "320×180");
  await playground.type("gl_FragColor = vColour;");
  await playground.shows([0, 0, 255], [0, 0]);
  await expect(page.locator("#verdict")).toHaveText("It matches!");
  await expect(page.locator("#lesson")).toContainText("compared at the lesson's own size and controls");
  await playground.press("Put corners back");
  await playground.shows([255, 77, 51], [0, 0]);
});

test("an answer outlives Solution, and neither a save nor Back loses the lesson", async ({ playground, page }) => {
  await playground.serve();
  await playground.goTo("lesson:one-colour");
  await playground.type("// half an answer");
  await playground.press("Solution");
  await playground.press("Undo");
  await expect(playground.code).toHaveText("// half an answer");
  await playground.press("Solution");
  await playground.press("Next");
  await expect(page.locator("#title")).toHaveText("A colour that varies");
  await page.goBack();
  await expect(page.locator("#title")).toHaveText("One colour");
  await playground.restore("Before Solution", "// half an answer");
  await expect(playground.code).toHaveText("// half an answer");

  await playground.code.press("ControlOrMeta+s");
  await playground.name("mine");
  await expect(playground.toast).toHaveText("Saved mine.frag");
  await expect(page.getByRole("heading", { name: "One colour" })).toBeVisible();
});

test("a low screen shows a lesson's buttons, and a phone the picture, the code and the error", async ({
  playground,
  page,
}) => {
  await page.setViewportSize({ width: 1280, height: 600 });
  await playground.serve();
  await playground.goTo("lesson:alpha");
  for (const name of ["Hint", "Next", "Reset", "Pause"]) {
    await expect(page.getByRole("button", { name, exact: true })).toBeInViewport({ ratio: 1 });
  }
  await page.setViewportSize({ width: 375, height: 667 });
  await playground.type("gl_FragColor = mistake;");
  await expect(playground.problems).toContainText("mistake");
  await page.locator("#code").evaluate((card) => card.scrollIntoView());
  const top = async (selector: string) => (await page.locator(selector).first().boundingBox()) ?? { y: 0, height: 0 };
  const [screen, line] = [await top("#screen"), await top(".cm-line")];
  expect(line.y).toBeGreaterThanOrEqual(screen.y + screen.height);
  for (const selector of ["#picture", ".cm-line", "#problems", "#undo"]) {
    await expect(page.locator(selector).first()).toBeInViewport({ ratio: 0.99 });
  }
});
