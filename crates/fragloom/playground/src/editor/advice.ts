// Completion and hover. The server knows the languages, and is asked.

import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import type { EditorState } from "@codemirror/state";
import type { Tooltip } from "@codemirror/view";
import { h, prose } from "../dom";
import type { Cursor } from "../protocol";
import { server } from "../server";
import type { Work } from "../work/work";

/** Among names that fit a word equally well, these kinds come first. */
const BOOSTS: Record<string, number> = { variable: 2, macro: 2, function: 1 };

function cursorAt({ files }: Work, name: string, state: EditorState, position: number): Cursor {
  const texts = Object.fromEntries(files.map((file) => [file.name, file.text]));
  // The engine counts bytes, after any byte order mark.
  const offset = new TextEncoder().encode(state.sliceDoc(0, position).replace(/^\ufeff/, "")).length;
  return { files: { ...texts, [name]: state.doc.toString() }, file: name, offset };
}

export async function complete(work: Work, file: string, context: CompletionContext): Promise<CompletionResult | null> {
  if (!context.explicit && !context.matchBefore(/[\w.!:]/)) return null;
  const from = context.matchBefore(/[\p{L}\d_]*/u)?.from ?? context.pos;
  const offers = await server.completions(cursorAt(work, file, context.state, context.pos)).catch(() => []);
  const options = offers.map(({ name, text, kind, detail, meaning }) => ({
    label: name,
    apply: text,
    detail,
    info: meaning ? () => h("span", {}, ...prose(meaning)) : undefined,
    boost: BOOSTS[kind],
  }));
  return { from, options, validFor: /^\w*$/ };
}

export async function explain(work: Work, file: string, state: EditorState, position: number): Promise<Tooltip | null> {
  const word = state.wordAt(position);
  const tip = word && (await server.hover(cursorAt(work, file, state, position)).catch(() => null));
  if (!word || !tip) return null;
  const dom = h("div", { className: "tip" }, h("pre", {}, tip.code), ...prose(tip.meaning));
  return { pos: word.from, end: word.to, create: () => ({ dom }) };
}
