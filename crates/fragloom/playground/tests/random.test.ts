// SEEDS=1,2,3 runs other histories.

import { expect, type Page } from "@playwright/test";
import { type Playground, test, toy } from "./support";

const STEPS = 400;
const WORKS = ["file:a.glsl", "file:a.glsl", "lesson:one-colour"];

/** A linear congruential generator, with the constants of Numerical Recipes. */
function picker(seed: number): <Item>(items: readonly Item[]) => Item {
  let state = seed;
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)] as (typeof items)[number];
  };
}

/** All that the page can show of these works: each one's draft, and each version in its history. */
async function reachable({ address, page }: Playground): Promise<string> {
  const get = async (path: string, query: Record<string, string>) =>
    (await page.request.get(`${address.replace("/?", `/${path}?`)}&${new URLSearchParams(query)}`)).json();
  const found = [];
  for (const name of new Set(WORKS)) {
    found.push(await get("draft", { name }));
    for (const { id } of await get("history", { name })) found.push(await get("version", { name, part: id }));
  }
  return JSON.stringify(found);
}

for (const seed of (process.env.SEEDS ?? "20").split(",").map(Number)) {
  test(`every text that is typed is current or in the history, with seed ${seed}`, async ({ playground, page }) => {
    const [pick, typed, context] = [picker(seed), [] as string[], page.context()];
    const mark = () => `// <${typed.push(`<${typed.length}>`) - 1}>\n`;
    await playground.open({ "a.glsl": toy("1") });
    const ports = [playground.port];
    let isUp = true;
    /** The tabs that have the token of the server that runs. The others can still be typed in. */
    let live = new Set<Page>([page]);

    const visit = async () => {
      await playground.goTo(pick(WORKS));
      live.add(playground.page);
    };
    const stop = async () => {
      await playground.stop();
      [isUp, live] = [false, new Set()];
    };
    const start = async (port?: string) => {
      await stop();
      await playground.serve("a.glsl", undefined, port);
      if (!port) ports.push(playground.port);
      isUp = true;
    };
    const append = async () => {
      await playground.isReady();
      await playground.code.press("ControlOrMeta+End");
      await playground.page.keyboard.insertText(mark());
    };
    const save = async () => {
      const { page } = playground;
      if (!live.has(page) || !page.url().includes("file")) return;
      await page.locator("#toast").evaluate((toast) => toast.replaceChildren());
      await playground.press("Save");
      await expect(page.getByRole("dialog").or(page.locator("#toast:not(:empty)")).first()).toBeVisible();
      if (await page.getByRole("dialog").count()) await playground.press(pick(["Overwrite", "Cancel"]));
    };
    const steps = [
      ...Array(8).fill(append),
      () => playground.type(toy("1", mark())),
      () => playground.press("Reset"),
      save,
      () => playground.write("a.glsl", toy("1", `// outside ${typed.length}`)),
      () => live.has(playground.page) && playground.page.reload().then(() => playground.isReady()),
      () => isUp && visit(),
      ...Array(3).fill(() => Object.assign(playground, { page: pick(context.pages()) })),
      async () => {
        if (!isUp) return;
        if (context.pages().length > 2) await pick(context.pages()).close();
        playground.page = await context.newPage();
        await visit();
      },
      async () => {
        if (isUp && pick([true, false])) return stop();
        await start(pick([...ports, ports[1]]));
        await visit();
      },
    ];
    for (let step = 0; step < STEPS; step++) {
      // A question that came late is not answered.
      await playground.page.evaluate(() => document.querySelector("dialog")?.close());
      await pick(steps)();
    }

    // What was typed with no server is in the browser, until a page opens at that port again.
    for (const each of context.pages()) await each.close();
    playground.page = await context.newPage();
    for (const port of ports) {
      await start(port);
      await visit();
      await playground.isStored();
    }
    const found = await reachable(playground);
    expect(typed.length).toBeGreaterThan(STEPS / 3);
    expect(typed.filter((text) => !found.includes(text))).toEqual([]);
  });
}
