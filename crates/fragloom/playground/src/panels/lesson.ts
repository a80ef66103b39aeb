// A lesson's card.

import type { App } from "../app";
import { COURSES, LESSONS } from "../content";
import { button, byId, fill, h, paint, prose } from "../dom";
import { Judge, solved } from "../judge";
import type { Lesson } from "../templates";
import { isSame } from "../work/draft";

export function connectLesson(app: App): void {
  const panel = byId("lesson");
  const canvas = h("canvas", { className: "thumbnail", ariaLabel: "The target picture" });
  const [verdict, remark] = [h("p", { id: "verdict", role: "status" }), h("p", { className: "muted remark" })];
  let judge: Judge | null = null;
  let judgings = 0;

  const say = (text: string, matches = false) => {
    fill(verdict, ...prose(text));
    verdict.className = matches ? "matches" : "";
  };
  const review = async () => {
    const [own, judging, { draft }] = [judge, ++judgings, app];
    if (!own) return;
    if (app.playback.heldBecause) return say("Run it to compare");
    const fault = app.isBroken ? "Mend the error first" : await own.faultIn(draft, () => judging !== judgings);
    if (judging !== judgings) return;
    say(fault ?? (draft.isSolution ? "The solution matches. Reset, and try it yourself" : "It matches!"), !fault);
    if (!fault && !draft.isSolution) await app.addProgress({ solved: [own.lesson.id] });
  };

  app.settled.on(review);
  app.playback.stateChanged.on(() => app.playback.heldBecause && review());
  app.workChanged.on(() => {
    const { size, tunings, start } = app.draft;
    const values = (list = tunings) => list.map(({ attribute, value }) => [attribute, value]);
    const isUsual = size === null && isSame(values(), values(start?.tunings));
    remark.textContent = isUsual ? "" : "It is compared at the lesson's own size and controls.";
  });
  app.opened.on(async () => {
    const lesson = LESSONS.find(({ id }) => `lesson:${id}` === app.draft.id);
    const own = lesson ? new Judge(lesson, app.errands) : null;
    [judge, judgings, panel.hidden] = [own, judgings + 1, !lesson];
    if (!lesson) return;
    paint(canvas, new ImageData(1, 1));
    say(app.playback.heldBecause ? "Run it to compare" : "Looking…");
    const caption = h(
      "figcaption",
      { className: "eyebrow" },
      lesson.frame ? `Target, at ${lesson.frame / 60} s` : "Target",
    );
    fill(panel, ...card(app, lesson, h("figure", { className: "stack" }, caption, canvas, verdict, remark)));
    const target = await own?.target();
    if (target && own === judge) paint(canvas, target);
  });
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
  const toggleHint = () => {
    hint.hidden = !hint.hidden;
    hint.scrollIntoView({ block: "nearest" });
  };
  const solve = () => app.work.replace({ ...solved(lesson), isSolution: true }, "Before Solution");
  const go = (label: string, step: number) => {
    const other = LESSONS[LESSONS.indexOf(lesson) + step];
    const open = () => app.open(`lesson:${other?.id}`).then(() => byId(`lesson-${label}`).focus());
    return Object.assign(button(label, open), { disabled: !other, id: `lesson-${label}` });
  };
  const showSolution = Object.assign(button("Solution", solve), { title: "Undo and History bring your own code back" });
  const buttons = [button("Hint", toggleHint), showSolution, h("span", { className: "gap" })];
  return [
    h("div", { className: "pages" }, words, figure),
    h("div", { className: "line" }, ...buttons, go("Back", -1), go("Next", 1)),
  ];
}
