import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const found = (program: string) => execSync(`command -v ${program}`, { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  // Every wait is for a condition, so these only bound a failure.
  timeout: 600_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    {
      name: "firefox",
      testMatch: "*.test.ts",
      grep: /@main/,
      // This channel drives an ordinary Firefox, through WebDriver BiDi.
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX ?? found("firefox-esr || command -v firefox") },
      },
    },
    { name: "bench", testMatch: "*.bench.ts" },
  ],
  use: {
    viewport: { width: 1360, height: 860 },
    actionTimeout: 60_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? found("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
    },
  },
});
