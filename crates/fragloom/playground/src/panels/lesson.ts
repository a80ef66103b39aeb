// A lesson's card, and the judging of the learner's picture against its target.

import type { App } from "../app";
import { COURSES, LESSONS } from "../content";
import { button, byId, fill, h, paint, prose } from "../dom";
import { pixelsOf } from "../protocol";
import { Painter } from "../server";
import { type Lesson, solutionOf } from "../templates";
import { sketchOf, type Work, workFrom } from "../work";

/** Pictures match if nearly every pixel is within a few steps of 255, so another way to the same picture counts. */
const TOLERANCE = 4;
const ENOUGH = 0.998;

export function connectLesson(app: App): void {
  const [panel, painter] = [byId("lesson"), new Painter()];
  const [canvas, verdict] = [
    h("canvas", { className: "thumbnail", ariaLabel: "The target picture" }),
    h("p", { id: "verdict", role: "status" }),
  ];
  let current: { lesson: Lesson; target?: ImageData | null } | null = null;
  let [isJudging, isWanted] = [false, false];

  const say = (text: string, matches = false) =>
    Object.assign(verdict, { textContent: text, className: matches ? "matches" : "" });
  const still = async (work: Work, { frame = 0 }: Lesson) => {
    const sketch = { ...sketchOf(work), size: null };
    const reply = await painter.send({ job: { type: "still", sketch, tunings: work.tunings, frame } });
    return reply.type === "still" ? pixelsOf(reply, { offset: 0, size: reply.size }) : null;
  };

  async function judge(): Promise<void> {
    isWanted = true;
    if (isJudging) return;
    isJudging = true;
    while (isWanted && current) {
      isWanted = false;
      const judged: NonNullable<typeof current> = current;
      judged.target ??= await still(solved(judged.lesson), judged.lesson);
      if (judged !== current || !judged.target) continue;
      paint(canvas, judged.target);
      if (!app.work.isProven) continue;
      const picture = app.isBroken ? null : await still(app.work, judged.lesson);
      if (judged !== current || isWanted) continue;
      const share = picture ? likeness(picture, judged.target) : 0;
      if (!picture) say("Mend the error first");
      else if (share < ENOUGH) say(`Not yet: ${Math.floor(100 * share)}% alike`);
      else {
        say("It matches!", true);
        app.remember({ solved: [...new Set([...app.progress.solved, judged.lesson.id])] });
      }
    }
    isJudging = false;
  }

  app.settled.on(judge);
  app.opened.on(() => {
    const lesson = LESSONS.find(({ id }) => `lesson:${id}` === app.work.id);
    current = lesson ? { lesson } : null;
    panel.hidden = !lesson;
    if (!lesson) return;
    canvas.getContext("2d")?.clearRect(0, 0, canvas.width, canvas.height);
    say("Looking…");
    const caption = h(
      "figcaption",
      { className: "eyebrow" },
      lesson.frame ? `Target, at ${lesson.frame / 60} s` : "Target",
    );
    fill(panel, ...card(app, lesson, h("figure", { className: "stack" }, caption, canvas, verdict)));
    judge();
  });
}

function solved(lesson: Lesson): Work {
  const work = workFrom("", { ...lesson, inputs: lesson.solution_inputs ?? lesson.inputs });
  work.files[0].text = solutionOf(lesson);
  return work;
}

function card(app: App, lesson: Lesson, figure: HTMLElement): HTMLElement[] {
  const course = COURSES.find((it) => it.lesson.includes(lesson));
  const place = `${course?.title} · ${(course?.lesson.indexOf(lesson) ?? 0) + 1} of ${course?.lesson.length}`;
  const hint = h("p", { className: "muted", hidden: true, ariaLive: "polite" }, ...prose(lesson.hint));
  const words = h(
    "div",
    { className: "stack" },
    h("p", { className: "eyebrow" }, place),
    h("h2", {}, lesson.title),
    ...lesson.text.split("\n\n").map((paragraph) => h("p", {}, ...prose(paragraph))),
    h("p", { className: "task" }, ...prose(lesson.task)),
    hint,
  );
  const solve = () => {
    const { files, inputs, tunings } = solved(lesson);
    app.setText(app.work.files[0], files[0].text);
    app.keep({ tunings });
    app.outlineChanged.emit();
    app.setInputs(inputs);
  };
  const go = (label: string, step: number) => {
    const other = LESSONS[LESSONS.indexOf(lesson) + step];
    const open = () => app.open(`lesson:${other?.id}`).then(() => byId(`lesson-${label}`).focus());
    return Object.assign(button(label, open), { disabled: !other, id: `lesson-${label}` });
  };
  const showSolution = Object.assign(button("Solution", solve), { title: "Undo brings your own code back" });
  const buttons = [button("Hint", () => hint.toggleAttribute("hidden")), showSolution, h("span", { className: "gap" })];
  return [words, figure, h("div", { className: "line" }, ...buttons, go("Back", -1), go("Next", 1))];
}

/** The share of pixels that agree. */
function likeness({ data: own }: ImageData, { data: target }: ImageData): number {
  if (own.length !== target.length) return 0;
  const apart = (at: number) => Math.abs((own[at] ?? 0) - (target[at] ?? 0));
  let alike = 0;
  for (let at = 0; at < own.length; at += 4) {
    if (Math.max(apart(at), apart(at + 1), apart(at + 2)) <= TOLERANCE) alike++;
  }
  return alike / (own.length / 4);
}
