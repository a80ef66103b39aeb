import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test, toy } from "./support";

const [red, green, blue] = [toy("1, 0, 0, 1"), toy("0, 1, 0, 1"), toy("0, 0, 1, 1")];

test(
  "a draft survives a reload and a restart on another port, and leaves the file alone",
  MAIN_PATH,
  async ({ playground, page }) => {
    await playground.open({ "a.glsl": red });
    await playground.type(toy("0, level, 0, 1", "uniform float level;"));
    await playground.set("level", "1");
    await playground.shows(GREEN);
    await page.reload();
    await playground.shows(GREEN);

    await playground.isStored();
    await playground.stop();
    await expect(page.locator("#held")).toContainText("The server has stopped");
    await playground.serve();
    await page.goto(playground.address);
    await playground.shows(GREEN);
    expect(playground.read("a.glsl")).toBe(red);
  },
);

test(
  "Save writes the folder, changes on disk show, and neither overwrites the other unasked",
  MAIN_PATH,
  async ({ playground, page }) => {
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
    await expect(page.locator("dialog .cm-deletedChunk")).toContainText("0, 1, 0, 1");
    await playground.press("Overwrite");
    await expect.poll(() => playground.read("a.glsl")).toBe(red);
    await expect(page.getByRole("alert")).toBeHidden();
    await playground.restore("On disk before a save", "0, 1, 0, 1");
    await playground.shows(GREEN);
  },
);

test("whichever side of a clash is chosen, the other can be had back", async ({ playground, page }) => {
  await playground.open({ "a.glsl": red });
  const clash = async (disk: string) => {
    await playground.type(green);
    playground.write("a.glsl", disk);
    await expect(page.getByRole("alert")).toBeVisible();
  };
  await clash(blue);
  await playground.press("Use the disk's");
  await playground.shows(BLUE);
  await playground.restore("Here during a clash", "0, 1, 0, 1");
  await playground.shows(GREEN);

  await clash(red);
  await playground.press("Reset");
  await playground.shows(RED);
  await expect(playground.code).toContainText("1, 0, 0, 1");

  await clash(blue);
  await playground.press("Keep mine");
  await expect(page.getByRole("alert")).toBeHidden();
  await playground.restore("On disk during a clash", "0, 0, 1, 1");

  await clash(red);
  await playground.press("Save as…");
  await playground.name("b");
  await expect(page.locator("#title")).toHaveText("b.glsl");
  expect(["a.glsl", "b.glsl"].map((name) => playground.read(name))).toEqual([red, green]);
});

test(
  "two tabs hear each other, and one that is left alone replaces nothing",
  MAIN_PATH,
  async ({ playground, page }) => {
    await playground.open({ "a.glsl": toy("INK, 1", '#include "ink.glsl"'), "ink.glsl": "vec3 INK = vec3(1, 0, 0);" });
    await playground.shows(RED);
    await playground.addTab();
    await playground.type(toy("INK.grb, 1", '#include "ink.glsl"'));
    await expect(page.locator(".cm-content")).toContainText("INK.grb");
    playground.write("ink.glsl", "vec3 INK = vec3(0, 0, 1);");
    await playground.shows(BLUE);
    await page.getByRole("button", { name: "Reload" }).click();
    await playground.page.reload();
    await expect(playground.code).toContainText("INK.grb");
  },
);

test("what was typed while the server was down is set aside for newer work, or else taken", async ({
  playground,
  page,
}) => {
  await playground.open({ "a.glsl": red });
  await playground.shows(RED);
  const { port } = playground;
  const restart = async (at?: string) => {
    await playground.stop();
    await playground.serve("a.glsl", undefined, at);
    await page.goto(playground.address);
  };
  await playground.stop();
  await playground.type(green);
  await restart();
  await playground.type(blue);
  await playground.isStored();
  await restart(port);
  await expect(playground.toast).toContainText("under History");
  await playground.shows(BLUE);
  await playground.restore("Set aside", "0, 1, 0, 1");
  await playground.isStored();

  await playground.stop();
  await playground.type(red.replace("1, 0", "1., 0"));
  await restart(port);
  await expect(playground.code).toContainText("1., 0");
});

test("a draft that cannot be read is not taken for none", async ({ playground, page }) => {
  await playground.serve();
  await playground.goTo("lesson:one-colour");
  await playground.type("// my answer");
  await playground.press("Next");
  await expect(page.locator("#title")).toHaveText("A colour that varies");
  await playground.isStored();
  await playground.stop();
  await playground.press("Back");
  await expect(playground.toast).toContainText("The server has stopped");
  await expect(page.locator("#title")).toHaveText("A colour that varies");
  await playground.serve();
  await playground.goTo("lesson:one-colour");
  await expect(playground.code).toHaveText("// my answer");
});

test("ticks outlive an older tab, and every draft is under Open", async ({ playground, page }) => {
  const others = Object.fromEntries([..."123456789"].map((name) => [`${name}.glsl`, red]));
  await playground.open({ "a.glsl": red, ...others });
  await playground.press("Link");
  await page.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(page.locator("#held")).toBeVisible();
  await playground.type("// from a link");
  await playground.addTab("#open=lesson:one-colour");
  await playground.type("gl_FragColor = vec4(1, .5, 0, 1);");
  await expect(playground.page.locator("#verdict")).toHaveText("It matches!");

  playground.page = page;
  for (const name of Object.keys(others)) {
    await playground.goTo(`file:${name}`);
    await expect(page.locator("#title")).toHaveText(name);
  }
  await playground.press("Lessons");
  await expect(page.locator(".entry.solved")).toHaveCount(1);
  await playground.press("Close");
  await playground.press("Open");
  await page.getByRole("button", { name: /^a\.glsl link/ }).click();
  await expect(playground.code).toHaveText("// from a link");
});

test("Undo after Reset brings back the textures and the controls too", async ({ playground, page }) => {
  await playground.open();
  await playground.choose("texture", "city");
  await playground.set("corners top left", "#00ff00");
  await playground.press("Reset");
  await expect(page.getByLabel("texture", { exact: true })).toHaveValue("built-in/sunset.png");
  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByLabel("texture", { exact: true })).toHaveValue("built-in/city.png");
  await expect(page.getByLabel("corners top left", { exact: true })).toHaveValue("#00ff00");
});

test("something new is saved under a name, which replaces nothing unasked", async ({ playground, page }) => {
  playground.write("taken.frag", "mine");
  await playground.open();
  await playground.type("gl_FragColor = vec4(0, 1, 0, 1);");
  await playground.press("Save");
  await playground.name(" ");
  await playground.name("taken.frag");
  await expect(page.getByRole("dialog", { name: "Overwrite?" })).toContainText("taken.frag exists already");
  await playground.press("Cancel");
  await playground.press("Save");
  await playground.name("new/waves v1.2");
  await expect(page.locator("#title")).toHaveText("new/waves v1.2.frag");
  expect(playground.read("taken.frag")).toBe("mine");
  expect(String(playground.run("render", "new/waves v1.2.frag", "--probe=0,0"))).toBe("0 1 0 1\n");

  await playground.press("Undo");
  await expect(playground.code).toContainText("photo * vColour");
  await playground.press("Open");
  await page.getByRole("button", { name: /^Snippet A few/ }).click();
  await expect(page.locator("#title")).toHaveText("Snippet");
  await expect(playground.code).toContainText("photo * vColour");
});

test("a save of several files asks once, and Cancel leaves them all", async ({ playground, page }) => {
  for (const name of ["buffer_a.glsl", "image.glsl"]) playground.write(`old/${name}`, `// ${name}`);
  await playground.serve();
  await playground.goTo("starter:paint");
  const saveOver = async (choice: string) => {
    await playground.press("Save");
    await playground.name("old");
    await expect(page.getByRole("dialog", { name: "Overwrite?" })).toContainText(
      /buffer_a.glsl exists.*image.glsl exists/s,
    );
    await playground.press(choice);
  };
  await saveOver("Cancel");
  expect(["buffer_a", "image"].map((name) => playground.read(`old/${name}.glsl`))).toEqual([
    "// buffer_a.glsl",
    "// image.glsl",
  ]);
  expect(() => playground.read("old/shadertoy.toml")).toThrow();
  await saveOver("Overwrite");
  await expect(page.locator("#title")).toHaveText("old/shadertoy.toml");
  await playground.isAsItsCommandSays();
  await playground.restore("On disk before a save", "// image.glsl");
});
