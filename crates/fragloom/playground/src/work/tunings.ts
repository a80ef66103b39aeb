// Tuned values, and writing them into the code.

import type { App } from "../app";
import { type Control, reasonOf, type Tuning } from "../protocol";
import { isSame, sketchOf } from "./draft";

export function controlOf({ outline }: App, { node, attribute }: Tuning): Control | undefined {
  return outline.groups.find((group) => isSame(group.node, node))?.controls.find((it) => it.attribute === attribute);
}

export function writableTunings(app: App): Tuning[] {
  return app.draft.tunings.filter((tuning) => controlOf(app, tuning)?.isWritable);
}

export async function writeIn({ work, errands, playback }: App): Promise<void> {
  const { edits, tunings } = work.draft;
  const reply = await errands.run({ type: "writeIn", sketch: sketchOf(work.draft), tunings, time: playback.time });
  if (reply.type !== "writtenIn") throw new Error(`The values were not written: ${reasonOf(reply)}`);
  if (!isSame(edits, work.draft.edits)) throw new Error("The code was edited meanwhile. Try again.");
  work.replace({ edits: work.editsWith(reply.files), tunings: reply.left }, "Before writing the controls in");
}
