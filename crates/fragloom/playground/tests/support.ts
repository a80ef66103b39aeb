import { type ChildProcess, execFileSync, spawn } from "node:child_process";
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

  async serve(path = ".", limit = 120): Promise<void> {
    const env = { ...process.env, XDG_DATA_HOME: join(this.scratch, "data"), TMPDIR: this.scratch };
    const words = ["serve", path, "--port=0", "--no-open", `--time-limit=${limit}`];
    const server = spawn(COMMAND, words, { cwd: this.folder, env, stdio: ["ignore", "pipe", "pipe"] });
    this.server = server;
    let said = "";
    server.stderr.on("data", (data) => (said += data));
    const failed = once(server, "close").then(() => [`the server ended: ${said}`]);
    [this.address] = await Promise.race([once(createInterface(server.stdout), "line"), failed]);
    expect(this.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{32}$/);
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
  constructor(readonly page: Page) {
    super();
  }

  /** Writes the files, serves the first, and opens the page. */
  async open(files: Record<string, string> = {}, limit?: number): Promise<void> {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
    await this.serve(Object.keys(files)[0], limit);
    await this.page.goto(this.address);
  }

  get code(): Locator {
    return this.page.locator(".cm-content");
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
    await expect(this.page.locator("body")).not.toHaveAttribute("inert");
    await this.code.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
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
  async drop(target: string, name: string, colour: string): Promise<void> {
    await this.page.evaluate(
      async ({ target, name, colour }) => {
        const canvas = new OffscreenCanvas(8, 8);
        Object.assign(canvas.getContext("2d") as OffscreenCanvasRenderingContext2D, { fillStyle: colour }).fillRect(
          0,
          0,
          8,
          8,
        );
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([await canvas.convertToBlob()], name));
        document
          .querySelector(target)
          ?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      { target, name, colour },
    );
  }
}

/** Every test also fails on an error in the page, and on a request to anywhere but its own server. */
export const test = base.extend<{ playground: Playground }>({
  playground: async ({ page }, use) => {
    const [playground, faults] = [new Playground(page), [] as string[]];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("request", (request) => {
      if (!/^(data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url())) faults.push(request.url());
    });
    await use(playground);
    await page.close();
    await playground.remove();
    expect(faults).toEqual([]);
  },
});
