// The tile of one channel or input: what it reads, and how that is sampled.

import { button, h, menu } from "../dom";
import type { Sampler } from "../work/draft";
import type { Slot } from "../work/project";

/** The groups of a menu, each with the values and the labels of its options. */
export type Choices = [string, [string, string][]][];

export interface Tile {
  name: string;
  slot: Slot;
  choices: Choices;
  /** Empty for nothing. */
  chosen: string;
  picture: HTMLElement | null;
  /** Null if there is nothing to choose. */
  sampler: Sampler | null;
  canFlip: boolean;
  choose: (value: string) => void;
  sample: (changes: Sampler) => void;
}

export function channelTile({
  name,
  slot,
  choices,
  chosen,
  picture,
  sampler,
  canFlip,
  choose,
  sample,
}: Tile): HTMLElement {
  const option = ([value, label]: [string, string]) => h("option", { value, selected: value === chosen }, label);
  const isListed = choices.some(([, members]) => members.some(([value]) => value === chosen));
  const groups = choices.map(
    ([label, members]) => members.length > 0 && h("optgroup", { label }, ...members.map(option)),
  );
  const select = h("select", { ariaLabel: name }, !isListed && option([chosen, chosen || "nothing"]), ...groups);
  select.onchange = () => choose(select.value);

  const short = name.replace(/^.* /, "");
  const remove = Object.assign(
    button("✕", () => choose(""), "quiet"),
    { ariaLabel: `Remove ${name}`, title: "Remove" },
  );
  const caption = h("div", { className: "caption" }, h("span", {}, short), chosen && remove);
  const element = h(
    "div",
    { className: "tile" },
    picture,
    caption,
    select,
    sampler && samplerLine(name, sampler, canFlip, sample),
  );
  element.dataset.slot = JSON.stringify(slot);
  return element;
}

function samplerLine(name: string, sampler: Sampler, canFlip: boolean, sample: Tile["sample"]): HTMLElement {
  const setting = (key: "filter" | "wrap", words: string[]) => {
    const select = menu(`${name} ${key}`, [key, ...words], sampler[key]);
    select.title = `The ${key}. Left as it is, it is the usual one`;
    select.onchange = () => sample({ [key]: select.value === key ? undefined : select.value });
    return select;
  };
  const flip = h("input", { type: "checkbox", ariaLabel: `${name} upside down`, checked: sampler.vflip === false });
  flip.onchange = () => sample({ vflip: flip.checked ? false : undefined });
  return h(
    "div",
    { className: "sampler" },
    setting("filter", ["nearest", "linear", "mipmap"]),
    setting("wrap", ["clamp", "repeat"]),
    canFlip && h("label", { className: "check" }, flip, "Upside down"),
  );
}
