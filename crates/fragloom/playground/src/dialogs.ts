import { button, byId, h } from "./dom";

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
  const dialog = h("dialog", { ariaLabel: title, onclose: () => dialog.remove() }, heading, ...content);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector<HTMLElement>("input, select, .entry, .primary")?.focus();
  return dialog;
}

/** The choice that was made, or "" for none. The last is the usual one, which Enter in a field makes too. */
export function ask(title: string, content: Node, choices: string[]): Promise<string> {
  const make = (choice: string) =>
    button(choice, () => dialog.close(choice), choice === choices.at(-1) ? "primary" : "");
  const dialog = showDialog(title, content, h("div", { className: "line choices" }, ...choices.map(make)));
  dialog.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    dialog.close(choices.at(-1));
  };
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue)));
}
