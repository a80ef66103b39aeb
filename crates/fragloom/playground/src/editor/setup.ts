// How the editor behaves, whatever the work.

import {
  acceptCompletion,
  closeBrackets,
  closeBracketsKeymap,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, invertedEffects } from "@codemirror/commands";
import { bracketMatching, indentService, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type Extension, StateEffect } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { Content } from "../work/draft";
import { shownVariable } from "./variable";

/** Puts a replacement of the whole work among a file's steps, so that Undo brings back more than its text. */
export const swap = StateEffect.define<{ before: Content; after: Content }>();

const swapsBack = invertedEffects.of(({ effects }) =>
  effects.flatMap((effect) =>
    effect.is(swap) ? swap.of({ before: effect.value.after, after: effect.value.before }) : [],
  ),
);

/** A new line is indented as the last, and one step more after a `{`. */
const indentation = indentService.of((context, position) => {
  const isOpen = context.lineAt(position, -1).text.trimEnd().endsWith("{");
  const isClosing = context.textAfterPos(position).trimStart().startsWith("}");
  return context.lineIndent(position, -1) + (isOpen && !isClosing ? context.unit : 0);
});

/** No completion is selected at first, so Enter makes a new line. Tab takes the best. */
const takeCompletion = (view: EditorView) =>
  (selectedCompletion(view.state) !== null || moveCompletionSelection(true)(view)) && acceptCompletion(view);

export const USUAL: Extension = [
  [lineNumbers(), highlightSpecialChars(), highlightActiveLine(), bracketMatching(), closeBrackets()],
  [history(), swapsBack, syntaxHighlighting(classHighlighter), indentUnit.of("    "), indentation, shownVariable],
  EditorView.lineWrapping,
  keymap.of([{ key: "Tab", run: takeCompletion }, indentWithTab, ...closeBracketsKeymap, ...defaultKeymap]),
  keymap.of([...historyKeymap, ...searchKeymap, ...lintKeymap]),
  EditorView.contentAttributes.of({ "aria-label": "Code. To leave, press Escape and then Tab" }),
  // A dropped file is an upload.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
];

/** The one change that turns a text into another, and leaves their common start and end alone. */
export function difference(old: string, text: string): { from: number; to: number; insert: string } | undefined {
  if (old === text) return undefined;
  const shorter = Math.min(old.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}
