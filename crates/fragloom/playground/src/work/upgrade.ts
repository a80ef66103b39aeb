// Drafts and links of version 1.

import type { Size } from "../protocol";
import type { Template } from "../templates";
import { type Content, contentFrom, type Draft, draftFrom, type TuningTable } from "./draft";

interface FirstDraft {
  id: string;
  title: string;
  entry: string;
  files: { name: string; text: string; base: string | null }[];
  template: Template | null;
  inputs: string[];
  tunings: TuningTable;
  size: Size | null;
  isProven: boolean;
}

/** In version 1, a built-in picture was named by its shader. */
export function upgradedContent(template: Template): Content {
  const inputs = template.inputs?.map((name) => name.replace(/^(built-in\/\w+)\.glsl$/, "$1.png"));
  return contentFrom({ ...template, inputs });
}

/** Takes what the server has stored, in any version. */
export function upgraded(stored: unknown): Draft | null {
  if (!(stored instanceof Object && "files" in stored)) return stored as Draft | null;
  const { id, title, entry, files, template, inputs, tunings, size, isProven } = stored as FirstDraft;
  const edits = files.filter(({ text, base }) => text !== base);
  const content = { ...upgradedContent({ title, entry, files: {}, inputs, tunings }), edits, size };
  return { ...draftFrom(id, title, content), start: template && upgradedContent(template), isHeld: !isProven };
}
