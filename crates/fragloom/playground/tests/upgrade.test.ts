// What version 1 of the drafts and the links stored.

import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { BLUE, GREEN, type Playground, RED, test, toy } from "./support";

const digest = (text: string) => createHash("sha1").update(text).digest("hex");

function store(playground: Playground, name: string, draft: unknown): void {
  const folder = realpathSync(playground.folder);
  const json = JSON.stringify({ version: 1, folder, name, draft });
  playground.write(`../data/fragloom/drafts/${digest(folder)}/${digest(name)}.json`, json);
}

const draftOf = (id: string, files: [string, string, string | null][], rest = {}) => ({
  ...{ id, title: id, entry: files[0]?.[0], template: null, inputs: [], tunings: {}, size: null, isProven: true },
  files: files.map(([name, text, base]) => ({ name, text, base })),
  ...rest,
});

test("drafts and progress open whole", async ({ playground, page }) => {
  const scene = "!window size=64;64\n    !adjust\n        !adjust << !shader filename='a.glsl'\n";
  playground.write("s.fl", scene);
  playground.write("a.glsl", toy("0"));
  const files: [string, string, string][] = [
    ["s.fl", scene, scene],
    ["a.glsl", toy("1, 0, 0, 1"), toy("0")],
  ];
  store(
    playground,
    "file:s.fl",
    draftOf("file:s.fl", files, { tunings: { "adjust#2": { exposure: [-1] } }, size: [320, 180] }),
  );
  const template = {
    title: "Snippet",
    files: { "s.frag": "gl_FragColor = vec4(0, 0, 1, 1);" },
    inputs: ["built-in/city.glsl"],
  };
  const own: [string, string, null][] = [["s.frag", "gl_FragColor = texture2D(texture, vTexcoord);", null]];
  store(playground, "starter:snippet", draftOf("starter:snippet", own, { template, inputs: ["built-in/sunset.glsl"] }));
  store(playground, "progress", { recent: [{ id: "file:s.fl", title: "s.fl" }], solved: ["one-colour"] });

  await playground.open();
  await playground.shows([188, 0, 0]);
  await expect(page.getByLabel("Size")).toHaveValue("320×180");
  await expect(page.getByRole("group", { name: "!adjust" }).nth(1).locator(".tuned")).toContainText("exposure");
  await playground.press("Lessons");
  await expect(page.locator(".entry.solved")).toHaveText("1. One colour");
  await playground.press("Close");
  await playground.press("Open");
  await page.getByRole("button", { name: /^starter:snippet/ }).click();
  await playground.shows([255, 242, 194], [0.63, 0.66]);
  await playground.press("Reset");
  await playground.shows(BLUE);
  await expect(page.getByLabel("texture", { exact: true })).toHaveValue("built-in/city.png");
  await playground.restore("Earlier work", "texture2D");
});

test("what the browser had not sent is taken, and what it replaces is kept", async ({ playground, page }) => {
  const [red, green, blue] = [toy("1, 0, 0, 1"), toy("0, 1, 0, 1"), toy("0, 0, 1, 1")];
  store(playground, "file:a.glsl", draftOf("file:a.glsl", [["a.glsl", blue, red]]));
  await playground.open({ "a.glsl": red });
  await playground.shows(BLUE);
  const unsent = {
    "file:a.glsl": draftOf("file:a.glsl", [["a.glsl", green, red]]),
    progress: { recent: [], solved: ["corners"] },
  };
  const prefix = `unsent 1 ${JSON.stringify(realpathSync(playground.folder))} `;
  for (const [name, value] of Object.entries(unsent)) {
    await page.evaluate(({ key, json }) => localStorage.setItem(key, json), {
      key: prefix + name,
      json: JSON.stringify(value),
    });
  }
  await page.reload();
  await playground.shows(GREEN);
  await playground.restore("Earlier work", "0, 0, 1, 1");
  await playground.press("Lessons");
  await expect(page.locator(".entry.solved")).toHaveText("2. A colour that varies");
});

test("a link opens with its controls and its textures", async ({ playground, page }) => {
  const [text, tunings] = [toy("level, 0, 0, 1", "uniform float level;"), { "shader#1": { uniform_level: [1] } }];
  const json = JSON.stringify({ version: 1, name: "a.glsl", text, inputs: ["built-in/fox.glsl"], tunings });
  await playground.serve();
  await page.goto(`${playground.address}#shader=${deflateSync(json).toString("base64url")}`);
  await playground.press("Run");
  await playground.shows(RED);
  await expect(page.getByLabel("iChannel0", { exact: true })).toHaveValue("built-in/fox.png");
});
