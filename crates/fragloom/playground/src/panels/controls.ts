// Sliders, pickers and toggles for the uniforms and attributes of every node.

import type { App } from "../app";
import { button, byId, fill, h, once, prose } from "../dom";
import { isScene } from "../names";
import type { Control, Group, Tuning } from "../protocol";
import { isForSameControl, isSame } from "../work/draft";
import { controlOf, writableTunings, writeIn } from "../work/tunings";
import { widgetsFor } from "./widgets";

const NONE = "A uniform gets a control here. Try `uniform float amount; // 0..10` above a function.";

const keyOf = ({ node }: Group, { attribute, written }: Control) => ({ node, attribute, written });
const tuningOf = (tunings: Tuning[], group: Group, control: Control) =>
  tunings.find((tuning) => isForSameControl(tuning, keyOf(group, control)));

export function connectControls(app: App): void {
  const panel = byId("controls");
  const write = Object.assign(
    button(
      "Write into the code",
      once(() => writeIn(app)),
    ),
    { className: "own-width" },
  );
  write.title = "Make the tuned values the code's own";
  const unfolded = new Set<string>();
  let shown = { layout: "", values: "", tunings: [] as Tuning[] };

  const fieldset = (group: Group, index: number) => {
    const isMain = (control: Control) => control.isWritten || Boolean(tuningOf(app.draft.tunings, group, control));
    const rows = (main: boolean) => group.controls.filter((it) => isMain(it) === main).map((it) => row(app, group, it));
    if (!isScene(app.draft.entry)) return h("div", {}, ...rows(true));
    const key = `${group.kind} ${index}`;
    const rest = h("details", { open: unfolded.has(key) }, h("summary", {}, "Other attributes"), ...rows(false));
    rest.ontoggle = () => (rest.open ? unfolded.add(key) : unfolded.delete(key));
    const legend = h("legend", {}, h("b", {}, `!${group.kind} `), h("span", { className: "muted" }, group.detail));
    return h("fieldset", {}, legend, ...rows(true), rest.childElementCount > 1 && rest);
  };

  const show = () => {
    const { entry, tunings } = app.draft;
    write.hidden = writableTunings(app).length === 0;
    const groups = app.outline.groups.filter(({ controls }) => controls.some((it) => isScene(entry) || it.isWritten));
    const hasAnswer = app.outline.parts.length > 0 || app.isBroken;
    const strays = tunings.filter((tuning) => hasAnswer && !controlOf(app, tuning));
    const layout = JSON.stringify([groups, strays, hasAnswer], (key, it) => (/^(value|range)$/.test(key) ? 0 : it));
    const values = JSON.stringify(groups);
    // Values that follow the clock must not take a control from under the user's hand.
    const isFresh = values === shown.values || panel.matches(":hover, :focus-within");
    if (layout === shown.layout && isFresh && isSame(tunings, shown.tunings)) return;
    shown = { layout, values, tunings };
    const isSnippet = !app.work.files[0].text.includes("{");
    const hasHint = groups.length === 0 && app.outline.parts.length > 0 && !isSnippet;
    const hint = hasHint && h("p", { className: "muted" }, ...prose(NONE));
    fill(panel, ...groups.map(fieldset), ...strays.map((tuning) => stray(app, tuning)), write, hint);
  };
  app.outlineChanged.on(show);
  app.problemsChanged.on(show);
  app.workChanged.on((cause) => {
    // The row that was tuned shows that already.
    if (cause === "tuning") shown.tunings = app.draft.tunings;
    if (cause !== "view") show();
  });
}

function putBackButton(name: string, onclick: () => void): HTMLElement {
  return Object.assign(button("↺", onclick, "icon"), { title: `Put ${name} back`, ariaLabel: `Put ${name} back` });
}

/** A value that is held for a node or a uniform which the code does not have now. */
function stray(app: App, tuning: Tuning): HTMLElement {
  const name = tuning.attribute.replace(/^uniform_/, "");
  const value = h("div", { className: "muted" }, `${[tuning.value].flat().join("; ")}, with nothing to set now`);
  const putBack = putBackButton(name, () => app.tune(tuning));
  return h("div", { className: "control tuned" }, h("span", {}, name), value, putBack);
}

function row(app: App, group: Group, control: Control): HTMLElement {
  const widgets = h("div", { className: control.name === "corners" ? "corners" : "" });
  const { id, start } = app.draft;
  // A lesson's own values count as the code's.
  const usual = tuningOf(id.startsWith("lesson:") ? (start?.tunings ?? []) : [], group, control)?.value;
  const show = () => {
    const given = tuningOf(app.draft.tunings, group, control)?.value;
    element.classList.toggle("tuned", !isSame(given, usual));
    const tune = (value: Tuning["value"]) => {
      element.classList.add("tuned");
      app.tune(keyOf(group, control), value);
    };
    fill(widgets, ...widgetsFor(control, given ?? control.value, tune));
  };
  const putBack = putBackButton(control.name, () => {
    app.tune(keyOf(group, control), usual);
    show();
    widgets.querySelector<HTMLElement>("input, select")?.focus();
  });
  const element = h(
    "div",
    { className: "control" },
    h("span", { title: control.meaning }, control.name),
    widgets,
    putBack,
  );
  show();
  return element;
}
