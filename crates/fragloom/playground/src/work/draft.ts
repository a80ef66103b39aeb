// What the user has made of a starter, a lesson, a link or a file. This is what is stored, so a change to it needs a
// new version in drafts.rs and a step in upgrade.ts.

import type { Edit, Setting, Size, Sketch, Tuning } from "../protocol";
import type { Template } from "../templates";

/** What is left out is as the dialect has it. */
export interface Sampler {
  filter?: string;
  wrap?: string;
  vflip?: boolean;
}

export interface Input extends Sampler {
  file: string;
}

/** All that Reset, Solution and the history replace. */
export interface Content {
  /** The name of the file that is drawn. */
  entry: string;
  /** The files that are not as on disk. */
  edits: Edit[];
  /** A lone shader's. */
  inputs: Input[];
  tunings: Tuning[];
  size: Size | null;
  /** Which shader of the file, by its number. */
  shader: string | null;
  alpha: boolean;
  /** Whether it comes from a lesson's Solution, and so earns no tick. */
  isSolution: boolean;
}

export interface Draft extends Content {
  /** `file:NAME`, `lesson:ID`, `link:RANDOM`, or `starter:ID` with or without `:RANDOM`. */
  id: string;
  title: string;
  /** What Reset goes back to, unless that is the disk. */
  start: Content | null;
  /** It runs only once the user says so. */
  isHeld: boolean;
  /** The ids that it had before it was saved, whose histories are its own too. */
  formerly: string[];
}

/** For each node's kind and number, the values of some attributes. */
export type TuningTable = Record<string, Record<string, Setting>>;

export function plainContent(entry: string): Content {
  return { entry, edits: [], inputs: [], tunings: [], size: null, shader: null, alpha: false, isSolution: false };
}

export function contentOf({ entry, edits, inputs, tunings, size, shader, alpha, isSolution }: Content): Content {
  return { entry, edits, inputs, tunings, size, shader, alpha, isSolution };
}

export function tuningsFrom(table: TuningTable = {}): Tuning[] {
  return Object.entries(table).flatMap(([node, values]) =>
    Object.entries(values).map(([attribute, value]) => ({ node, attribute, value, written: null })),
  );
}

export function contentFrom({ entry, files, inputs = [], tunings, alpha = false }: Template): Content {
  const edits = Object.entries(files).map(([name, text]) => ({ name, text, base: null }));
  const plain = plainContent(entry ?? edits[0]?.name ?? "");
  return { ...plain, edits, inputs: inputs.map((file) => ({ file })), tunings: tuningsFrom(tunings), alpha };
}

export function draftFrom(id: string, title: string, start: Content): Draft {
  return { ...start, id, title, start, isHeld: false, formerly: [] };
}

export function draftOfFile(name: string): Draft {
  return { ...draftFrom(`file:${name}`, name, plainContent(name)), start: null };
}

export function samplerWords({ filter, wrap, vflip }: Sampler): string[] {
  return [filter, wrap, vflip === false && "noflip"].filter((word): word is string => Boolean(word));
}

export function sketchOf({ entry, edits, inputs, size, shader, alpha }: Content): Sketch {
  const files = Object.fromEntries(edits.map(({ name, text }) => [name, text]));
  const samplers = inputs.map(samplerWords).flatMap((words, index) => (words.length > 0 ? `${index}=${words}` : []));
  return { entry, files, inputs: inputs.map(({ file }) => file), samplers, size, shader, alpha };
}

export const isSame = (one: unknown, other: unknown): boolean => canonical(one) === canonical(other);

/** The server gives an object's keys back in an order of its own. */
function canonical(value: unknown): string {
  const isObject = (it: unknown): it is object => typeof it === "object" && it !== null && !Array.isArray(it);
  return JSON.stringify(value, (_, it) => (isObject(it) ? Object.fromEntries(Object.entries(it).sort()) : it));
}

export const isForSameControl = (one: Pick<Tuning, "node" | "attribute">, other: Pick<Tuning, "node" | "attribute">) =>
  one.attribute === other.attribute && isSame(one.node, other.node);
