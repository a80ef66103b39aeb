// The inputs for one control.

import { h, menu } from "../dom";
import type { Control, Setting } from "../protocol";

const CORNERS = ["bottom left", "bottom right", "top left", "top right"];

const encode = (value: number) => (value <= 0.0031308 ? value * 12.92 : 1.055 * value ** (1 / 2.4) - 0.055);
const decode = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const short = (value: number) => String(Number(value.toPrecision(5)));

export function widgetsFor(control: Control, setting: Setting, set: (setting: Setting) => void): HTMLElement[] {
  if (typeof setting === "string") {
    const select = menu(control.name, control.options, setting);
    select.oninput = () => set(select.value);
    return [select];
  }
  const numbers = [...setting];
  const put = (index: number, ...values: number[]) => {
    numbers.splice(index, values.length, ...values);
    set([...numbers]);
  };
  if (control.widget === "colour" || control.widget === "linearColour") {
    const length = control.components;
    return Array.from({ length: numbers.length / length }, (_, index) => {
      const suffix = numbers.length === length ? "" : ` ${control.name === "corners" ? CORNERS[index] : index + 1}`;
      const colour = numbers.slice(index * length, (index + 1) * length);
      return picker(control, control.name + suffix, colour, (at, ...values) => put(index * length + at, ...values));
    });
  }
  return numbers.map((value, index) => {
    const ariaLabel = numbers.length === 1 ? control.name : `${control.name} ${index + 1}`;
    if (control.widget !== "toggle") return slider(control, ariaLabel, value, (value) => put(index, value));
    const box = h("input", { type: "checkbox", ariaLabel, checked: value !== 0 });
    box.oninput = () => put(index, Number(box.checked));
    return box;
  });
}

function slider(
  { widget, range }: Control,
  ariaLabel: string,
  value: number,
  set: (value: number) => void,
): HTMLElement {
  const [low, high] = range;
  const step = widget === "wholeSlider" ? "1" : short(10 ** Math.floor(Math.log10((high - low) / 100)));
  const bar = h("input", { type: "range", ariaLabel, min: String(low), max: String(high), step, value: String(value) });
  // A typed number may lie beyond the slider's ends.
  const field = h("input", { type: "number", ariaLabel: `${ariaLabel} as a number`, step: "any", value: short(value) });
  bar.oninput = () => {
    field.value = bar.value;
    set(bar.valueAsNumber);
  };
  field.oninput = () => {
    if (!Number.isFinite(field.valueAsNumber)) return;
    bar.value = field.value;
    set(field.valueAsNumber);
  };
  return h("span", { className: "part" }, bar, field);
}

function picker(
  { widget }: Control,
  ariaLabel: string,
  colour: number[],
  put: (at: number, ...values: number[]) => void,
): HTMLElement {
  const isLinear = widget === "linearColour";
  const byte = (value: number) => Math.round(255 * Math.min(Math.max(isLinear ? encode(value) : value, 0), 1));
  const value = `#${colour
    .slice(0, 3)
    .map((it) => byte(it).toString(16).padStart(2, "0"))
    .join("")}`;
  const input = h("input", { type: "color", ariaLabel, title: ariaLabel, value });
  input.oninput = () => {
    const encoded = [1, 3, 5].map((at) => Number.parseInt(input.value.slice(at, at + 2), 16) / 255);
    put(0, ...(isLinear ? encoded.map(decode) : encoded));
  };
  const title = `${ariaLabel} alpha`;
  const alpha = h("input", {
    type: "range",
    ariaLabel: title,
    title,
    min: "0",
    max: "1",
    step: "0.01",
    value: String(colour[3]),
  });
  alpha.oninput = () => put(3, alpha.valueAsNumber);
  return h("span", { className: "part small" }, input, colour.length === 4 && alpha);
}
