import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

const [red, green] = [toy("1, 0, 0, 1"), toy("0, 1, 0, 1")];

test("a PNG and a video are downloaded, of the code that runs and the controls as they are", async ({
  playground,
  page,
}) => {
  await playground.open({ "a.glsl": toy("0, 0, level, 1", "uniform float level;") });
  await playground.set("level", "1");
  await playground.shows(BLUE);
  await page.getByLabel("As you type").uncheck();
  await playground.type(red);
  const fetch = async (choice: string) => {
    await playground.press("Download");
    await playground.set("Seconds", "0.1");
    const [download] = await Promise.all([page.waitForEvent("download"), playground.press(choice)]);
    const words = [
      "-v",
      "error",
      "-i",
      await download.path(),
      "-vf",
      "scale=2:2",
      "-pix_fmt",
      "rgb24",
      "-f",
      "rawvideo",
      "-",
    ];
    const bytes = execFileSync("ffmpeg", words);
    return [
      download.suggestedFilename(),
      bytes.length / 12,
      [...bytes.subarray(0, 3)].map((it) => Math.round(it / 51)),
    ];
  };
  expect(await fetch("PNG")).toEqual(["a.png", 1, [0, 0, 5]]);
  expect(await fetch("Video")).toEqual(["a.mp4", 6, [0, 0, 5]]);
});

test("a link carries a shader but not the token, and opens paused", MAIN_PATH, async ({ playground, page }) => {
  await playground.open({ "a.glsl": `// ünïcode\n${green}` });
  await playground.press("Link");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  expect(link).not.toContain("token");
  playground.write("a.glsl", red);
  await page.goto(link);
  await expect(page.locator("#held")).toContainText("This shader came in a link");
  await expect(playground.code).toContainText("// ünïcode");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
  await playground.shows([0, 0, 0]);
  await playground.press("Run");
  await playground.shows(GREEN);
});

test("a link carries a whole project", async ({ playground, page }) => {
  await playground.open({
    "in/a.glsl": toy("INK, 1", '#include "lib/ink.glsl"'),
    "in/lib/ink.glsl": "vec3 INK = vec3(1, 0, 0);",
  });
  await expect(playground.tabs).toHaveCount(2);
  await playground.press("Link");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  playground.write("in/lib/ink.glsl", "vec3 INK = vec3(0);");
  await page.goto(link);
  await playground.press("Run");
  await playground.shows(RED);
});

test("a photograph replaces the sunset, gives Auto its shape, and is downloaded at its own size", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.isReady();
  await playground.drop("#editor", "tall.png", "#0000ff", [90, 4500]);
  await playground.shows(BLUE);
  await expect(playground.problems).toBeEmpty();
  await expect(page.locator("#picture")).toHaveAttribute("height", "640");
  await expect(page.getByLabel("Size")).not.toContainText("4500");
  await playground.press("Download");
  await playground.choose("Size of the download", "90×4500");
  const [download] = await Promise.all([page.waitForEvent("download"), playground.press("PNG")]);
  const png = readFileSync(await download.path());
  expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([90, 4500]);
});
