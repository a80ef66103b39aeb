type Child = Node | string | false | null | undefined;

/** An element. Children that are strings are only ever text. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return h("button", { type: "button", onclick, className }, label);
}

export function menu(ariaLabel: string, options: string[], chosen?: string): HTMLSelectElement {
  return h("select", { ariaLabel }, ...options.map((option) => h("option", { selected: option === chosen }, option)));
}

/** Does nothing while its last call is still under way, as at a double click. */
export function once(task: () => Promise<void>): () => Promise<void> {
  let isBusy = false;
  return async () => {
    if (isBusy) return;
    isBusy = true;
    await task().finally(() => {
      isBusy = false;
    });
  };
}

export function when(time: number): string {
  return new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

/** Text in which backticks mark code. */
export function prose(text: string): Child[] {
  return text.split("`").map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));
}

export function paint(canvas: HTMLCanvasElement, pixels: ImageData): void {
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) {
    Object.assign(canvas, { width: pixels.width, height: pixels.height });
    canvas.style.setProperty("--aspect", String(pixels.width / pixels.height));
  }
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
}

export interface Tab {
  name: string;
  label?: string;
  className?: string;
}

/** Fills a tab list, in which the arrow keys move. */
export function showTabs(list: HTMLElement, tabs: Tab[], chosen: string, choose: (name: string) => void): void {
  const hadFocus = list.contains(document.activeElement);
  const make = ({ name, label = name, className = "" }: Tab, index: number) => {
    const isChosen = name === chosen;
    const onkeydown = ({ key }: KeyboardEvent) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) choose(tabs.at((index + step) % tabs.length)?.name ?? name);
    };
    const state = { role: "tab", ariaSelected: String(isChosen), tabIndex: isChosen ? 0 : -1 };
    return Object.assign(
      button(label, () => choose(name), className),
      state,
      { onkeydown },
    );
  };
  const signature = JSON.stringify([tabs, chosen]);
  if (list.dataset.signature === signature) return;
  list.dataset.signature = signature;
  fill(list, ...tabs.map(make));
  if (hadFocus) list.querySelector<HTMLElement>("[aria-selected=true]")?.focus();
}
