import { readdirSync, readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { parse } from "smol-toml";
import type { Course } from "../src/templates";
import { test } from "./support";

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
      await expect(page.locator("#verdict"), lesson.id).toHaveText("It matches!");
      await expect(playground.problems).toBeEmpty();
    }
  });
}

test("a learner's own answer counts, and is remembered", async ({ playground, page }) => {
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
