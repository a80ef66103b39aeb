import { button, byId, h } from "./dom";
import { NAME_PATTERN } from "./names";

const TOAST_MS = 6000;
let toastTimer = 0;

export function toast(text: string): void {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => byId("toast").replaceChildren(), TOAST_MS);
}

export function showDialog(title: string, ...content: (Node | false)[]): HTMLDialogElement {
  const close = Object.assign(
    button("✕", () => dialog.close(), "icon"),
    { ariaLabel: "Close" },
  );
  const heading = h("div", { className: "line" }, h("h2", { className: "gap" }, title), close);
  const dialog: HTMLDialogElement = h(
    "dialog",
    { ariaLabel: title, onclose: () => dialog.remove() },
    heading,
    ...content,
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector<HTMLElement>("input, select, .entry, .primary")?.focus();
  return dialog;
}

/** The choice that was made, or "" for none. The last is the usual one, which Enter in a field makes too. */
export function ask(title: string, content: Node, choices: string[]): Promise<string> {
  const usual = choices.at(-1) ?? "";
  const choose = (choice: string) => {
    const invalid = choice === usual && dialog.querySelector<HTMLInputElement>("input:invalid");
    if (invalid) invalid.reportValidity();
    else dialog.close(choice);
  };
  const make = (choice: string) => button(choice, () => choose(choice), choice === usual ? "primary" : "");
  const dialog = showDialog(title, content, h("div", { className: "line choices" }, ...choices.map(make)));
  dialog.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    choose(usual);
  };
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue)));
}

/** A field for the name of a file or a folder, and the label that holds it. */
export function nameField(label: string, value: string): [HTMLInputElement, HTMLElement] {
  const title = "A name. No part of it may be empty, or start with a dot.";
  const field = h("input", { type: "text", value, title, spellcheck: false, required: true, pattern: NAME_PATTERN });
  return [field, h("label", { className: "stack" }, label, field)];
}
