// Compares a learner's picture with a lesson's target.

import { pixelsOf } from "./protocol";
import type { Errands } from "./server";
import type { Check, Lesson } from "./templates";
import { type Content, contentFrom, sketchOf, tuningsFrom } from "./work/draft";

/** Pictures match if nearly every pixel is within a few steps of 255, so another way to the same picture counts. */
const TOLERANCE = 4;
const ENOUGH = 0.998;

export function solved(lesson: Lesson, solution = lesson.solution): Content {
  const [[name, start] = ["", ""]] = Object.entries(lesson.files);
  const text = solution.reduce((text, [piece, better]) => text.replace(piece, () => better), start);
  const inputs = lesson.solution_inputs ?? lesson.inputs;
  return contentFrom({ ...lesson, inputs, files: { ...lesson.files, [name]: text } });
}

export class Judge {
  private targets = new Map<string, ImageData>();

  constructor(
    readonly lesson: Lesson,
    private errands: Errands,
  ) {}

  async target(check?: Check, solution = this.lesson.solution): Promise<ImageData | null> {
    const key = JSON.stringify([check, solution]);
    const target = this.targets.get(key) ?? (await this.still(solved(this.lesson, solution), check));
    if (target) this.targets.set(key, target);
    return target;
  }

  /** Null if it matches. It gives up once its answer is stale. */
  async faultIn(content: Content, isStale: () => boolean): Promise<string | null> {
    const { checks = [], solution, other_solutions = [] } = this.lesson;
    for (const check of [undefined, ...checks]) {
      const picture = isStale() ? null : await this.still(content, check);
      if (!picture) return "It could not be drawn";
      const targets = await Promise.all([solution, ...other_solutions].map((one) => this.target(check, one)));
      const share = Math.max(...targets.map((target) => (target ? likeness(picture, target) : 0)));
      if (share < ENOUGH) return check?.otherwise ?? `Not yet: ${Math.floor(100 * share)}% alike`;
    }
    return null;
  }

  /** With the lesson's own size and controls, so that trying others costs nothing. */
  private async still(content: Content, check?: Check): Promise<ImageData | null> {
    const { frame = 0, tunings, alpha = false } = { ...this.lesson, ...check };
    const sketch = sketchOf({ ...content, size: null, alpha });
    const reply = await this.errands.run({ type: "still", sketch, tunings: tuningsFrom(tunings), frame });
    return reply.type === "still" ? pixelsOf(reply, { offset: 0, size: reply.size }) : null;
  }
}

/** The share of pixels that agree. */
function likeness({ data: own }: ImageData, { data: target }: ImageData): number {
  if (own.length !== target.length) return 0;
  const apart = (at: number) => Math.abs((own[at] ?? 0) - (target[at] ?? 0));
  let alike = 0;
  for (let at = 0; at < own.length; at += 4) {
    if (Math.max(apart(at), apart(at + 1), apart(at + 2), apart(at + 3)) <= TOLERANCE) alike++;
  }
  return alike / (own.length / 4);
}
