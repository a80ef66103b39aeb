import { expect } from "@playwright/test";
import { BLUE, GREEN, MAIN_PATH, RED, test } from "./support";

test("the snippet box, Reload, Reset and the corner colours", MAIN_PATH, async ({ playground, page }) => {
  await playground.open();
  await expect(playground.code).toContainText("gl_FragColor = photo * vColour;");
  await playground.shows([255, 242, 194], [0.63, 0.66]);

  await page.getByLabel("As you type").uncheck();
  await playground.type("lowp vec4 c = vColour;\ngl_FragColor = c;");
  await playground.press("Next frame");
  await playground.shows([255, 242, 194], [0.63, 0.66]);
  await playground.press("Reload");
  await playground.shows([255, 255, 255]);

  const corners = {
    "bottom left": "#ff0000",
    "bottom right": "#00ff00",
    "top left": "#0000ff",
    "top right": "#000000",
  };
  for (const [corner, colour] of Object.entries(corners)) await playground.set(`corners ${corner}`, colour);
  await playground.shows([0, 0, 0], [1, 1]);
  await playground.shows(RED, [0, 0]);
  await playground.shows(GREEN, [1, 0]);
  await playground.shows(BLUE, [0, 1]);

  await playground.press("Reset");
  await playground.shows([255, 242, 194], [0.63, 0.66]);
  await playground.code.press("ControlOrMeta+z");
  await expect(playground.code).toContainText("lowp vec4 c = vColour;");
  await playground.shows(GREEN, [1, 0]);
  await page.reload();
  await expect(page.getByLabel("As you type")).not.toBeChecked();
});

test("a file that cannot be uploaded does not hold up those chosen with it", async ({ playground, page }) => {
  await playground.open();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), playground.press("Upload…")]);
  const file = (name: string) => ({ name, mimeType: "", buffer: Buffer.from("gl_FragColor = vec4(0, 1, 0, 1);") });
  await chooser.setFiles([file("notes.pdf"), file("green.frag")]);
  await expect(page.locator("#title")).toHaveText("uploads/green.frag");
  await playground.shows(GREEN);
});

test("texture menus, a character's alpha and size, and uploads", async ({ playground, page }) => {
  await playground.open();
  await playground.press("Add texture");
  await page.getByLabel("texture1", { exact: true }).selectOption("fox");
  await playground.type("gl_FragColor = vec4(texture2D(texture1, vTexcoord).a, width1 / 255., 0, 1);");
  await playground.shows([0, 200, 0], [0.02, 0.98]);
  await playground.shows([255, 200, 0], [0.43, 0.3]);

  await playground.type("gl_FragColor = texture2D(texture1, vTexcoord);");
  await playground.drop(`[data-slot='{"index":1}']`, "mine.png", "#336699");
  await playground.shows([51, 102, 153]);
  await playground.shows([51, 102, 153], undefined, page.locator(`[data-slot='{"index":1}'] canvas`));
  await playground.drop("#editor", "mine.png", "#00ff00");
  await expect(page.getByLabel("texture2", { exact: true })).toHaveValue("uploads/mine-2.png");
  await playground.press("Remove texture1");
  await playground.shows(GREEN);
});
