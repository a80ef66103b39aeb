// Errors and warnings, as a list and as underlines.

import type { Diagnostic as Underline } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import { button, h, prose } from "../dom";
import type { Diagnostic, Label } from "../protocol";

export type Spot = Pick<Label, "path" | "line" | "excerpt">;

const placeOf = ({ file, line, column }: Label) => `${file}:${line}:${column}`;

/** What the labels say, and then the hints. */
function notesOf({ labels, hints }: Diagnostic): string[] {
  return [...labels.filter(({ text }) => text).map((label) => `${placeOf(label)}: ${label.text}`), ...hints];
}

export function problemItem(problem: Diagnostic, goTo: (spot: Spot) => void): HTMLElement {
  return h(
    "li",
    { className: problem.severity },
    ...problem.labels.slice(0, 1).map((label) => button(placeOf(label), () => goTo(label))),
    ...prose(problem.message),
    ...notesOf(problem).map((hint) => h("p", { className: "muted" }, ...prose(hint))),
  );
}

/** The text may have been edited since the label was made. */
export function rangeOf(
  { line, excerpt: [before, underlined] }: Spot,
  { doc }: EditorState,
): { from: number; to: number } {
  const from = doc.line(Math.min(line, doc.lines)).from + before.length;
  return { from: Math.min(from, doc.length), to: Math.min(from + underlined.length, doc.length) };
}

export function underlinesIn(name: string, state: EditorState, problem: Diagnostic): Underline[] {
  const [label] = problem.labels;
  if (label?.path !== name) return [];
  const message = [problem.message, ...notesOf(problem)].join("\n");
  return [{ ...rangeOf(label, state), severity: problem.severity, message }];
}
