import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { h } from "./dom";

/** Shows what is lost in red, and what is new in green. */
export function comparison(original: string, doc: string): HTMLElement {
  const parent = h("div", { className: "comparison" });
  const merge = unifiedMergeView({ original, mergeControls: false, gutter: false, collapseUnchanged: { margin: 2 } });
  const extensions = [merge, EditorState.readOnly.of(true), EditorView.editable.of(false), EditorView.lineWrapping];
  new EditorView({ parent, doc, extensions });
  return parent;
}
