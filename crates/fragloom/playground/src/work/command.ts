import type { App } from "../app";
import { isScene, stemOf } from "../names";
import { sketchOf } from "./draft";

const quoted = (word: string): string => (/^[\w.,/=+:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
/** A name must not pass for an option. */
const path = (name: string): string => (name.startsWith("-") ? `./${name}` : name);

/** What draws the page's picture from the saved files, in the served folder. */
export function commandOf({ draft, outline, playback }: App): string {
  const { entry, inputs, samplers, shader, alpha } = sketchOf(draft);
  const size = draft.size ?? (isScene(entry) ? null : outline.parts.at(-1)?.size);
  const defines = (isScene(entry) ? [] : draft.tunings).map(
    ({ attribute, value }) => `${attribute.replace(/^uniform_/, "")}=${[value].flat().join(";")}`,
  );
  const words = [
    ["fragloom", "render", path(entry)],
    inputs.flatMap((input) => ["-i", path(input)]),
    samplers.flatMap((sampler) => ["--sampler", sampler]),
    defines.flatMap((define) => ["-D", define]),
    shader ? ["--shader", shader] : [],
    alpha ? ["--alpha"] : [],
    size ? ["--size", size.join("x")] : [],
    playback.time > 0 && !playback.isPlaying ? ["--time", playback.time.toFixed(3)] : [],
    ["-o", path(`${stemOf(entry)}.png`)],
  ];
  return words.flat().map(quoted).join(" ");
}
