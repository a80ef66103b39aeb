import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { BLUE, GREEN, RED, test, toy } from "./support";

const [red, green, blue] = [toy("1, 0, 0, 1"), toy("0, 1, 0, 1"), toy("0, 0, 1, 1")];

test("a draft survives a reload and a restart on another port, and leaves the file alone", async ({
  playground,
  page,
}) => {
  await playground.open({ "a.glsl": red });
  await playground.type(toy("0, level, 0, 1", "uniform float level;"));
  await playground.set("level", "1");
  await playground.shows(GREEN);
  await page.reload();
  await playground.shows(GREEN);

  const store = join(playground.scratch, "data/fragloom/drafts");
  const stored = () =>
    readdirSync(store, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".json"));
  await expect
    .poll(() =>
      stored()
        .map((name) => readFileSync(join(store, name), "utf8"))
        .join(),
    )
    .toContain("uniform_level");
  await playground.stop();
  await expect(page.locator("#held")).toContainText("The server has stopped");
  await playground.serve();
  await page.goto(playground.address);
  await playground.shows(GREEN);
  expect(playground.read("a.glsl")).toBe(red);
});

test("Save writes the folder, changes on disk show, and neither overwrites the other unasked", async ({
  playground,
  page,
}) => {
  await playground.open({ "a.glsl": red });
  await playground.type(green);
  await playground.code.press("ControlOrMeta+s");
  await expect.poll(() => playground.read("a.glsl")).toBe(green);
  await expect(page.locator("#toast")).toHaveText("Saved a.glsl");

  playground.write("a.glsl", blue);
  await playground.shows(BLUE);
  await expect(playground.code).toContainText("0, 0, 1, 1");

  await playground.type(red);
  playground.write("a.glsl", green);
  await expect(page.getByRole("alert")).toContainText("a.glsl has changed on disk");
  await playground.shows(RED);
  await playground.press("Save");
  await page.getByRole("button", { name: "Cancel" }).click();
  expect(playground.read("a.glsl")).toBe(green);
  await playground.press("Save");
  await page.getByRole("button", { name: "Overwrite" }).click();
  await expect.poll(() => playground.read("a.glsl")).toBe(red);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("something new is saved under a name, which replaces nothing unasked", async ({ playground, page }) => {
  playground.write("taken.frag", "mine");
  await playground.open();
  await playground.type("gl_FragColor = vec4(0, 1, 0, 1);");
  const saveAs = async (name: string) => {
    await playground.press("Save");
    await page.getByLabel("A name for the file").fill(name);
    await page.keyboard.press("Enter");
  };
  await saveAs("taken.frag");
  await expect(page.getByRole("dialog", { name: "Overwrite?" })).toContainText("taken.frag exists already");
  await playground.press("Cancel");
  await saveAs("new/green");
  await expect(page.locator("#title")).toHaveText("new/green.frag");
  expect(playground.read("taken.frag")).toBe("mine");
  expect(String(playground.run("render", "new/green.frag", "--probe=0,0"))).toBe("0 1 0 1\n");
});

test("a PNG and a video are downloaded, with the controls as they are", async ({ playground, page }) => {
  await playground.open({ "a.glsl": toy("0, 0, level, 1", "uniform float level;") });
  await playground.set("level", "1");
  await playground.shows(BLUE);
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

test("a link carries a shader but not the token, and opens paused", async ({ playground, page }) => {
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
