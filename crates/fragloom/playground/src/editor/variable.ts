// The variable that is shown as a picture. Its mark moves with the text.

import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const MARK = Decoration.mark({ class: "shown-variable" });

export const chooseVariable = StateEffect.define<{ from: number; to: number } | null>();

export const shownVariable = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const choice = effects.find((effect) => effect.is(chooseVariable));
    if (!choice) return marks.map(changes);
    return choice.value ? Decoration.set(MARK.range(choice.value.from, choice.value.to)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Where the marked name starts, in bytes of UTF-8 as the engine counts. */
export function markedOffset(state: EditorState): number | null {
  const mark = state.field(shownVariable).iter();
  return mark.value && new TextEncoder().encode(state.sliceDoc(0, mark.from)).length;
}
