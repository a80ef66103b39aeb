import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

const COMMAND = resolve(process.env.FRAGLOOM ?? "../../../target/debug/fragloom");

export const RED = [255, 0, 0];
export const GREEN = [0, 255, 0];
export const BLUE = [0, 0, 255];

export const toy = (colour: string, before = ""): string =>
  `${before}\nvoid mainImage(out vec4 o, in vec2 p) {\n    o = vec4(${colour});\n}\n`;

/** A test with this runs in Firefox too. */
export const MAIN_PATH = { tag: "@main" };

/** A server on a scratch folder. */
export class Served {
  readonly scratch = mkdtempSync(join(tmpdir(), "playground-"));
  readonly folder = join(this.scratch, "served");
  address = "";
  server?: ChildProcess;

  constructor() {
    mkdirSync(this.folder);
  }

  write(name: string, contents: string | Buffer): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), contents);
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Runs another command in the served folder. */
  run(...words: string[]): Buffer {
    return execFileSync(COMMAND, words, { cwd: this.folder, stdio: ["ignore", "pipe", "ignore"], maxBuffer: 1 << 26 });
  }

  async serve(path = ".", limit = 120, port = "0"): Promise<void> {
    const env = { ...process.env, XDG_DATA_HOME: join(this.scratch, "data"), TMPDIR: this.scratch };
    const words = ["serve", path, `--port=${port}`, "--no-open", `--time-limit=${limit}`];
    const server = spawn(COMMAND, words, { cwd: this.folder, env, stdio: ["ignore", "pipe", "pipe"] });
    this.server = server;
    let said = "";
    server.stderr.on("data", (data) => (said += data));
    const failed = once(server, "close").then(() => [`the server ended: ${said}`]);
    [this.address] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
    expect(this.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{32}$/);
  }

  get port(): string {
    return new URL(this.address).port;
  }

  async stop(): Promise<void> {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.scratch, { recursive: true, maxRetries: 5 });
  }
}

/** The same, with a page on it. */
export class Playground extends Served {
  constructor(public page: Page) {
    super();
  }

  /** Opens another tab, which is then the one that is used. Gives the one before. */
  async addTab(hash = ""): Promise<Page> {
    const earlier = this.page;
    this.page = await earlier.context().newPage();
    await this.page.goto(this.address + hash);
    await this.isReady();
    return earlier;
  }

  async isReady(): Promise<void> {
    await expect(this.page.locator("body")).not.toHaveAttribute("inert");
  }

  async goTo(id: string): Promise<void> {
    await this.page.goto(`${this.address}#${new URLSearchParams({ open: id })}`);
    await this.isReady();
  }

  get toast(): Locator {
    return this.page.locator("#toast");
  }

  get tabs(): Locator {
    return this.page.locator("#files [role=tab]");
  }

  async choose(label: string, option: string): Promise<void> {
    await this.page.getByLabel(label, { exact: true }).selectOption(option);
  }

  /** Answers the dialog that asks for a name. */
  async name(name: string): Promise<void> {
    await this.page.getByLabel(/^A name for the/).fill(name);
    await this.page.keyboard.press("Enter");
  }

  /** Chooses the latest version with this title, and checks what the preview shows. */
  async restore(title: string, shown: string): Promise<void> {
    await this.press("History");
    await this.page.getByRole("dialog").getByRole("button", { name: title }).first().click();
    await expect(this.page.locator(".preview")).toContainText(shown);
    await this.press("Restore");
    await expect(this.page.getByRole("dialog")).toHaveCount(0);
  }

  /** Waits until the server has all that has been done in this browser. */
  async isStored(): Promise<void> {
    const unsent = () => this.page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("unsent")));
    await expect.poll(unsent).toEqual([]);
  }

  /** Waits until the picture has the very bytes that `render` gives with these words. */
  async isRendered(...words: string[]): Promise<void> {
    const expected = createHash("sha256")
      .update(this.run("render", ...words, "--output=-"))
      .digest("base64");
    const shown = () =>
      this.page.locator("#picture").evaluate(async (canvas: HTMLCanvasElement) => {
        const { data } = (canvas.getContext("2d") as CanvasRenderingContext2D).getImageData(
          0,
          0,
          canvas.width,
          canvas.height,
        );
        return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest("SHA-256", data))));
      });
    await expect.poll(shown).toBe(expected);
  }

  /** Pauses, and checks the picture against the command that is shown after a save. */
  async isAsItsCommandSays(): Promise<void> {
    await this.set("Time", "0.5");
    const command = this.page.locator("#command code");
    await expect(command).toContainText("--time 0.500");
    const words = (await command.innerText()).split(" ").map((word) => word.replaceAll("'", ""));
    await this.isRendered(...words.slice(2, -2));
  }

  /** Writes the files, serves the first, and opens the page. */
  async open(files: Record<string, string> = {}, limit?: number): Promise<void> {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    await this.serve(Object.keys(files)[0], limit);
    await this.page.goto(this.address);
  }

  get code(): Locator {
    return this.page.locator("#editor .cm-content");
  }

  get problems(): Locator {
    return this.page.getByRole("list", { name: "Problems" });
  }

  async press(name: string | RegExp): Promise<void> {
    const dialog = this.page.getByRole("dialog");
    await ((await dialog.count()) ? dialog : this.page).getByRole("button", { name, exact: true }).first().click();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  async set(label: string, value: string): Promise<void> {
    await this.page.getByLabel(label, { exact: true }).fill(value);
  }

  /** Replaces all of the code, as a paste does. */
  async type(text: string): Promise<void> {
    await this.isReady();
    await this.code.press("ControlOrMeta+a");
    await this.code.evaluate((code, text) => {
      const clipboardData = { getData: () => text };
      code.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
    }, text);
  }

  /** Red, green and blue at a place from 0 to 1, from the bottom left. */
  pixel(at: number[] = [0.5, 0.5], canvas = this.page.locator("#picture")): Promise<number[]> {
    return canvas.evaluate((canvas: HTMLCanvasElement, [x = 0, y = 0]) => {
      const [column, row] = [Math.round(x * (canvas.width - 1)), Math.round((1 - y) * (canvas.height - 1))];
      return [...(canvas.getContext("2d")?.getImageData(column, row, 1, 1).data.slice(0, 3) ?? [])];
    }, at);
  }

  async shows(colour: number[], at?: number[], canvas?: Locator): Promise<void> {
    const rounded = async () =>
      (await this.pixel(at, canvas)).map((it, index) =>
        Math.abs(it - (colour[index] ?? 0)) <= 3 ? colour[index] : it,
      );
    await expect.poll(rounded, { intervals: [50, 100, 200] }).toEqual(colour);
  }

  async pointAt(x: number, y: number): Promise<void> {
    const box = await this.page.locator("#picture").boundingBox();
    if (!box) throw new Error("the picture is not shown");
    await this.page.mouse.move(box.x + x * box.width, box.y + (1 - y) * box.height);
  }

  /** Drops a PNG of one colour. */
  async drop(target: string, name: string, colour: string, [width, height] = [8, 8]): Promise<void> {
    await this.page.evaluate(
      async ({ target, name, colour, width, height }) => {
        const canvas = new OffscreenCanvas(width, height);
        Object.assign(canvas.getContext("2d") as OffscreenCanvasRenderingContext2D, { fillStyle: colour }).fillRect(
          0,
          0,
          width,
          height,
        );
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([await canvas.convertToBlob()], name));
        document
          .querySelector(target)
          ?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      { target, name, colour, width, height },
    );
  }
}

/** Every test also fails on an error in the page, and on a request to anywhere but its own server. */
export const test = base.extend<{ playground: Playground }>({
  playground: async ({ page }, use) => {
    const [playground, faults] = [new Playground(page), [] as string[]];
    page.context().on("weberror", (fault) => faults.push(String(fault.error().stack)));
    page.context().on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(request.url());
    });
    await use(playground);
    for (const each of page.context().pages()) await each.close();
    await playground.remove();
    expect(faults).toEqual([]);
  },
});
