// Every request here goes to the server that the test started, at its own address.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { GREEN, type Playground, RED, test, toy } from "./support";

interface Call {
  method?: string;
  headers?: Record<string, string>;
  query?: Record<string, string>;
  body?: string | Buffer;
}

/** The status and the text. */
function call({ address }: Playground, path: string, { method, headers, query, body }: Call = {}): Promise<string> {
  const url = new URL(address);
  url.pathname = path;
  for (const [name, value] of Object.entries(query ?? {})) url.searchParams.set(name, value);
  return new Promise((resolve, reject) => {
    const sent = request(url, { method, headers }, async (it) =>
      resolve(`${it.statusCode} ${(await it.toArray()).join("")}`),
    );
    sent.on("upgrade", (_, socket) => {
      socket.destroy();
      resolve("101");
    });
    sent.on("error", reject).end(body);
  });
}

const UPGRADE = {
  Connection: "Upgrade",
  Upgrade: "websocket",
  "Sec-WebSocket-Version": "13",
  "Sec-WebSocket-Key": "MTIzNDU2Nzg5MDEyMzQ1Ng==",
};
// A software driver cuts one loop short, so there is plenty to do in each turn of it.
const ENDLESS = toy(
  "f(p)",
  "float f(vec2 p) { while (iTime >= 0.) { p = sin(cos(tan(p.yx)) * 3. + exp(sin(p)) + atan(p)); } return p.x; }",
);

test("it listens on loopback only, and refuses a missing token or a foreign Host or Origin", async ({ playground }) => {
  await playground.serve();
  const { port, origin } = new URL(playground.address);
  const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listeners = readFileSync("/proc/net/tcp", "utf8").match(new RegExp(`\\w+(?=:${hex} \\w+:\\w+ 0A)`, "g"));
  expect(listeners).toEqual(["0100007F"]);

  for (const path of ["/", "/app.js", "/about", "/files", "/draft", "/drafts", "/history", "/socket"]) {
    const own = { ...(path === "/socket" ? UPGRADE : {}), Origin: origin };
    expect(await call(playground, path, { headers: own }), path).toMatch(/^(200|101)/);
    for (const token of ["", "0".repeat(32)]) {
      expect(await call(playground, path, { headers: own, query: { token } }), path).toMatch(
        /^403 .*token is missing/s,
      );
    }
    const tunnel = { Host: "localhost:1", Origin: "http://localhost:1" };
    expect(await call(playground, path, { headers: { ...own, ...tunnel } }), path).toMatch(/^(200|101)/);
    const foreigners: Record<string, string>[] = [
      { Host: `example.invalid:${port}` },
      { Origin: "http://example.invalid" },
      { Origin: "http://127.0.0.1:1" },
      { Origin: "null" },
    ];
    for (const foreign of foreigners) {
      expect(await call(playground, path, { headers: { ...own, ...foreign } })).toBe(
        "403 the Host or the Origin is foreign",
      );
    }
  }
});

test("nothing outside the folder is read or written, and !record writes nothing", async ({ playground }) => {
  const secret = join(playground.scratch, "secret.glsl");
  writeFileSync(secret, "const float SECRET = 1.;");
  symlinkSync(secret, join(playground.folder, "link.glsl"));
  symlinkSync(playground.scratch, join(playground.folder, "up"));
  const window = "!window size=16;16\n";
  await playground.open({ "s.fl": window, "a.glsl": toy("0, 1, 0, 1") });

  for (const name of ["../secret.glsl", secret, "link.glsl", "up/secret.glsl"]) {
    const refusal = `cannot read ${name}: it is outside`;
    await playground.type(`${window}    !shader fragment='#include "${name}"'`);
    await expect(playground.problems).toContainText(refusal);
    await playground.type(`${window}    !image filename='${name}' flip=:nonsense`);
    await expect(playground.problems).toContainText(/s\.fl:2:12.*it is outside/);
    expect(await call(playground, "/file", { query: { name } })).toMatch(/^422 .*outside the served folder/);
    const body = JSON.stringify({ edits: [{ name, text: "lost", base: readFileSync(secret, "utf8") }], copies: {} });
    expect(await call(playground, "/files", { method: "PUT", body })).toMatch(/^422/);
    const copy = JSON.stringify({ edits: [], copies: { "copy.glsl": name } });
    expect(await call(playground, "/files", { method: "PUT", body: copy })).toMatch(/^422/);
  }
  expect(readFileSync(secret, "utf8")).toContain("SECRET");
  expect(await call(playground, "/files")).not.toMatch(/link|secret/);

  await playground.type(
    `${window}    !record filename='out.png'\n        !record filename='../out.mp4'\n            !shader filename='a.glsl'`,
  );
  await playground.shows(GREEN);
  await playground.press("Next frame");
  await playground.stop();
  expect(readdirSync(playground.folder).sort()).toEqual(["a.glsl", "link.glsl", "s.fl", "up"]);
  expect(existsSync(join(playground.scratch, "out.mp4"))).toBe(false);
});

test("completion knows nothing of files outside the folder", async ({ playground }) => {
  playground.write("../outside.glsl", "const float SECRET = 1.;");
  await playground.open({ "a.glsl": toy("1"), "inside.glsl": "const float SECRET = 1.;" });
  const complete = (included: string) => {
    const text = toy("SEC", `#include "${included}"`);
    const body = JSON.stringify({ files: { "a.glsl": text }, file: "a.glsl", offset: text.indexOf("SEC") });
    return call(playground, "/completions", { method: "POST", body });
  };
  expect(await complete("inside.glsl")).toMatch(/^200 .*SECRET/);
  expect(await complete("../outside.glsl")).toMatch(/^200 (?!.*SECRET)/);
});

test("an endless shader is stopped and reported; after a reload it is back, but paused", async ({
  playground,
  page,
}) => {
  await playground.open({ "a.glsl": toy("1, 0, 0, 1") }, 5);
  await page.getByLabel("Size").selectOption("1920×1080");
  await playground.type(ENDLESS);
  await expect(page.locator("#held")).toContainText("The shader was stopped: it took longer than the limit of 5 s.");
  await expect(page.locator("#held")).toContainText("It was in the loop at a.glsl:1:");
  await expect(playground.problems).toContainText(/a\.glsl:1:.*this loop did not end/);
  await page.reload();
  await expect(page.locator("#held")).toContainText("so it is paused");
  await expect(playground.code).toContainText("while (iTime >= 0.)");
  await playground.type(toy("0, 1, 0, 1"));
  await playground.press("Reload");
  await playground.shows(GREEN);
});

test("a loop with no way out is reported at its line", async ({ playground }) => {
  await playground.open({ "a.glsl": toy("1, 0, 0, 1") }, 2);
  await playground.shows(RED);
  const loops = ["while (true) x += 1.;", "for (int i = 0; i < 9; ) x += 1.;", "for (;;) {}"];
  for (const [index, loop] of loops.entries()) {
    await playground.type(toy("f(p.x)", `float f(float x) {${"\n".repeat(index + 1)}${loop} return x; }`));
    for (const words of ["once this loop starts", "this loop did not end"]) {
      await expect(playground.problems).toContainText(new RegExp(`a\\.glsl:${index + 2}:.*${words}`));
    }
  }
});

test("a painter that dies is reported, and one that is stuck gives way to new code", async ({ playground, page }) => {
  await playground.open({ "a.glsl": toy("1, 0, 0, 1") }, 600);
  await playground.shows(RED);
  const painter = String(execFileSync("pgrep", ["-P", String(playground.server?.pid)])).trim();
  process.kill(Number(painter), "SIGKILL");
  await expect(page.locator("#held")).toContainText("its process died");
  await playground.type(ENDLESS);
  await expect(page.locator("#held")).toBeHidden();
  await playground.type(toy("0, 1, 0, 1"));
  await playground.shows(GREEN);
});

test("code, messages and file names stay text", async ({ playground, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await playground.open({ [`${markup}.glsl`]: `#error ${markup}\n`, [`${markup}.png`]: "" });
  await expect(playground.problems).toContainText(`${markup}.glsl:1`);
  await expect(page.getByRole("tab", { name: markup })).toBeVisible();
  await playground.press("Add texture");
  await expect(page.locator("#channels optgroup option").last()).toHaveText(`${markup}.png`);
  await playground.press("Open");
  await expect(page.getByRole("dialog")).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("uploads, drafts and messages have limits, and the server lives on", async ({ playground, page }) => {
  await playground.open({ "a.glsl": toy("0, 1, 0, 1") });
  const over = (mebibytes: number) => ({
    query: { name: "big.png" },
    headers: { "Content-Length": `${(mebibytes << 20) + 1}` },
  });
  expect(await call(playground, "/upload", { method: "POST", ...over(64) })).toBe(
    "413 big.png is larger than the limit of 64 MiB",
  );
  expect(await call(playground, "/draft", { method: "PUT", ...over(8) })).toBe(
    "413 the draft is larger than the limit of 8 MiB",
  );
  expect(await call(playground, "/", { headers: { Long: "x".repeat(40_000) } })).toMatch(/^400 .*limit of 32 KiB/);
  const sentWhole = await page.evaluate(async () => {
    const body = new Uint8Array((64 << 20) + 1);
    return (await fetch(`upload${location.search}&name=big.png`, { method: "POST", body: new Blob([body]) })).text();
  });
  expect(sentWhole).toBe("big.png is larger than the limit of 64 MiB");
  const reply = await page.evaluate(() => {
    const socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.onopen = () => socket.send("x".repeat((8 << 20) + 1));
    return new Promise((resolve) =>
      Object.assign(socket, { onmessage: ({ data }: MessageEvent<Blob>) => resolve(data.text()) }),
    );
  });
  expect(reply).toContain("a message is larger than the limit of 8 MiB");
  await playground.shows(GREEN);
  expect(readdirSync(playground.folder)).toEqual(["a.glsl"]);
});
