// A lone shader's inputs, and the channels of each pass of a project.

import type { App } from "../app";
import { button, byId, fill, h, once } from "../dom";
import { folderOf, isBuiltIn, isLone, isManifest, isMedia, isSound, joined } from "../names";
import { server } from "../server";
import type { Input } from "../work/draft";
import {
  CHANNELS,
  type Channel,
  canHavePasses,
  channelOf,
  MAX_TEXTURES,
  PASSES,
  passesIn,
  removePass,
  type Slot,
  setChannel,
  setInput,
} from "../work/project";
import { type Choices, channelTile } from "./channel";
import { connectThumbnails } from "./thumbnails";
import { connectUploads } from "./uploads";

const MAX_LISTED = 500;
/** In a menu, this comes before a channel's type, which tells it from a file's name. */
const TYPE = ":";
const DRAWN = [...PASSES].filter(([pass]) => /^(buffer|cube)/.test(pass));
const OF_PROJECTS: [string, string][] = [
  ...DRAWN.map(([pass, { title }]): [string, string] => [TYPE + pass, title]),
  [`${TYPE}keyboard`, "Keyboard"],
];

export function connectChannels(app: App): void {
  const [panel, thumbnailOf] = [byId("channels"), connectThumbnails(app)];
  let [inFolder, shown] = [[] as string[], ""];

  /** For the files beneath `folder`. */
  const choices = (folder: string, hasPasses: boolean): Choices => {
    const { pictures } = app.about;
    const builtIn = [...new Set(pictures.map(({ group }) => group))].map((group): Choices[number] => [
      group,
      pictures.filter((it) => it.group === group).map(({ file, name }) => [folder + file, name]),
    ]);
    const own = inFolder.filter((name) => name.startsWith(folder) && !isBuiltIn(name)).slice(0, MAX_LISTED);
    const files = own.map((name): [string, string] => [name, name.slice(folder.length)]);
    return [["Shadertoy", hasPasses ? OF_PROJECTS : []], ...builtIn, ["In this folder", files]];
  };

  const inputTile = (input: Input | undefined, index: number) => {
    const dialect = app.outline.parts.findLast((part) => part.dialect)?.dialect;
    const choose = (value: string) =>
      value.startsWith(TYPE)
        ? setChannel(app, { index }, { type: value.slice(TYPE.length) })
        : setInput(app, index, value ? { ...input, file: value } : null);
    return channelTile({
      name: app.about.dialects.find(({ name }) => name === dialect)?.inputs[index] ?? `texture${index || ""}`,
      slot: { index },
      choices: choices("", isLone(app.draft.entry) && canHavePasses(app) && index < CHANNELS.length),
      chosen: input?.file ?? "",
      picture: input ? thumbnailOf(input.file) : null,
      sampler: input && !isSound(input.file) ? input : null,
      canFlip: true,
      choose,
      sample: (changes) => input && setInput(app, index, { ...input, ...changes }),
    });
  };

  const passTile = (slot: Slot, title: string, channel?: Channel) => {
    const { entry } = app.draft;
    const file = typeof channel?.file === "string" ? joined(folderOf(entry), channel.file) : null;
    const chosenOf = (value: string) =>
      value.startsWith(TYPE) ? { type: value.slice(TYPE.length) } : channelOf(entry, { file: value });
    return channelTile({
      name: `${title} ${CHANNELS[slot.index]}`,
      slot,
      choices: choices(folderOf(entry), true),
      chosen: file ?? (channel ? TYPE + channel.type : ""),
      picture: file ? thumbnailOf(file) : null,
      sampler: channel && !/^(keyboard|music|mic)/.test(channel.type) ? channel : null,
      canFlip: Boolean(file),
      choose: async (value) => setChannel(app, slot, value ? chosenOf(value) : null),
      sample: (changes) => channel && setChannel(app, slot, { ...channel, ...changes }),
    });
  };

  const passSections = () =>
    [...(passesIn(app.work.textOf(app.draft.entry) ?? "") ?? [])].map(([pass, table]) => {
      const title = PASSES.get(pass)?.title ?? pass;
      const remove = button(
        "Remove pass",
        once(() => removePass(app, pass)),
        "quiet",
      );
      remove.ariaLabel = `Remove ${title}`;
      const name = h("span", { className: "gap muted" }, String(table.file ?? ""));
      const heading = h("div", { className: "line pass" }, h("b", {}, title), name, pass !== "image" && remove);
      const tiles = CHANNELS.map((key, index) => passTile({ pass, index }, title, table[key]));
      return h(
        "section",
        { className: "stack" },
        heading,
        pass !== "common" && h("div", { className: "grid" }, ...tiles),
      );
    });

  const show = () => {
    const { inputs, entry } = app.draft;
    const dialects = app.outline.parts.map(({ dialect }) => dialect).filter(Boolean);
    const signature = JSON.stringify([inputs, entry, dialects, inFolder, isManifest(entry) && app.work.textOf(entry)]);
    if (signature === shown) return;
    shown = signature;
    const focused = panel.contains(document.activeElement) && document.activeElement?.ariaLabel;
    const upload = Object.assign(button("Upload…", chooseFiles), { ariaLabel: "Upload…" });
    const note = h("span", { className: "muted" }, "or drop a picture");
    const tiles = inputs.map(inputTile);
    if (isLone(entry)) {
      const unused = app.about.pictures.find(({ file }) => inputs.every((input) => input.file !== file));
      const add = button("Add texture", () =>
        setInput(app, inputs.length, { file: unused?.file ?? inputs[0]?.file ?? "" }),
      );
      Object.assign(add, { ariaLabel: "Add texture", disabled: inputs.length >= MAX_TEXTURES });
      const next = canHavePasses(app) && inputs.length < CHANNELS.length && inputTile(undefined, inputs.length);
      fill(
        panel,
        h("div", { className: "grid" }, ...tiles, next, h("div", { className: "tile add" }, add, upload, note)),
      );
    } else {
      const over = tiles.length > 0 && [
        h("b", {}, "In place of Image's channels"),
        h("div", { className: "grid" }, ...tiles),
      ];
      fill(
        panel,
        ...(isManifest(entry) ? passSections() : []),
        ...(over || []),
        h("div", { className: "line" }, upload, note),
      );
    }
    [...panel.querySelectorAll<HTMLElement>("[aria-label]")].find((it) => it.ariaLabel === focused)?.focus();
  };
  const list = async () => {
    inFolder = (await server.list().catch(() => inFolder)).filter(isMedia);
    show();
  };
  const chooseFiles = connectUploads(app, list);

  app.opened.on(list);
  addEventListener("focus", () => app.work && list());
  app.workChanged.on(show);
  app.outlineChanged.on(show);
}
