// Bundles the page into dist/, which the crate's build script embeds in the command.

import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { parse } from "smol-toml";

rmSync("dist", { recursive: true, force: true });
cpSync("public", "dist", { recursive: true });

const toml = {
  name: "toml",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.toml$/ }, ({ path }) => ({
      contents: JSON.stringify(parse(readFileSync(path, "utf8"))),
      loader: "json",
    })),
};
const { metafile } = await build({
  entryPoints: [
    { in: "src/main.ts", out: "app" },
    { in: "src/styles/app.css", out: "app" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
  plugins: [toml],
});

// The licences of the bundled packages ask for their notices to go with them.
const packageOf = (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [];
for (const folder of new Set(Object.keys(metafile.inputs).flatMap(packageOf))) {
  const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  appendFileSync("dist/app.js", `/* ${folder}\n${readFileSync(`${folder}/${licence}`, "utf8")}*/\n`);
}
