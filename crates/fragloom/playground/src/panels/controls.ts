// Sliders, pickers and toggles for the uniforms and attributes of every node.

import type { App } from "../app";
import { button, byId, fill, h, prose } from "../dom";
import type { Control, Outlined } from "../protocol";
import { isScene } from "../work";
import { widgetsFor } from "./widgets";

const NONE = "A uniform gets a control here. Try `uniform float amount; // 0..10` above a function.";

export function connectControls(app: App): void {
  const panel = byId("controls");
  const opened = new Set<string>();
  let [shown, shownTunings] = ["", {}];

  const group = (node: Outlined) => {
    const isTuned = ({ attribute }: Control) => app.work.tunings[node.key]?.[attribute] !== undefined;
    const isMain = (control: Control) => control.isWritten || isTuned(control);
    const rows = (main: boolean) =>
      node.controls.filter((it) => isMain(it) === main).map((it) => row(app, node.key, it));
    if (!isScene(app.work.entry)) return h("div", {}, ...rows(true));
    const rest = h("details", { open: opened.has(node.key) }, h("summary", {}, "Other attributes"), ...rows(false));
    rest.ontoggle = () => (rest.open ? opened.add(node.key) : opened.delete(node.key));
    const legend = h("legend", {}, h("b", {}, `!${node.kind} `), h("span", { className: "muted" }, node.detail));
    return h("fieldset", {}, legend, ...rows(true), rest.childElementCount > 1 && rest);
  };

  app.outlineChanged.on(() => {
    const inScene = isScene(app.work.entry);
    const nodes = app.outline.filter(({ controls }) => controls.some((it) => inScene || it.isWritten));
    const signature = JSON.stringify(nodes);
    // Values that follow the clock must not take a control from under the user's hand.
    const isInUse = panel.matches(":hover, :focus-within") && app.work.isProven && nodes.length > 0 && shown !== "[]";
    if (shownTunings === app.work.tunings && (signature === shown || isInUse)) return;
    [shown, shownTunings] = [signature, app.work.tunings];
    const isSnippet = !app.work.files[0].text.includes("{");
    const hint = nodes.length === 0 && app.outline.length > 0 && !isSnippet;
    fill(panel, ...nodes.toReversed().map(group), hint && h("p", { className: "muted" }, ...prose(NONE)));
  });
  panel.onchange = () => settle(app);
}

function settle(app: App): void {
  app.keep();
  app.settled.emit();
}

function row(app: App, key: string, control: Control): HTMLElement {
  const widgets = h("div", { className: control.name === "corners" ? "corners" : "" });
  const show = () => {
    const given = app.work.tunings[key]?.[control.attribute];
    element.classList.toggle("tuned", given !== undefined);
    fill(
      widgets,
      ...widgetsFor(control, given ?? control.value, (setting) => {
        element.classList.add("tuned");
        app.tune(key, control.attribute, setting);
      }),
    );
  };
  const release = button(
    "↺",
    () => {
      app.tune(key, control.attribute);
      show();
      widgets.querySelector<HTMLElement>("input, select")?.focus();
      settle(app);
    },
    "icon",
  );
  release.title = release.ariaLabel = `Put ${control.name} back`;
  const element = h(
    "div",
    { className: "control" },
    h("span", { title: control.meaning }, control.name),
    widgets,
    release,
  );
  show();
  return element;
}
