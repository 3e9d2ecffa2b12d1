/** Building the page. Strings always become text nodes, so a script's text is never markup. */

export type Child = Node | string | false | null | undefined;

function isShown(child: Child): child is Node | string {
  return child !== false && child !== null && child !== undefined;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter(isShown));
}

export function find<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(isShown));
  return element;
}

export function button(label: string, action: () => void, className = ""): HTMLButtonElement {
  const element = make("button", className, label);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/** A sentence of the engine's, with its `code` set as code. */
export function sentence(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? make("code", "", part) : part));
}

export type Choice = [value: string, label: string];

export function fillSelect(select: HTMLSelectElement, options: Choice[], chosen: string): void {
  const now = Array.from(select.options, ({ value, text }) => [value, text]);
  // Replacing the options would close a list that is open.
  if (JSON.stringify(now) !== JSON.stringify(options)) {
    select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  }
  select.value = chosen;
}

/** Calls `action` with the text of a form's field, and empties the field. */
export function onSubmit(id: string, action: (text: string) => void): void {
  const input = find<HTMLInputElement>(id);
  input.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = "";
    if (text) action(text);
  });
}

export function download(name: string, type: string, content: BlobPart): void {
  const link = make("a", "");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function picker(
  options: Choice[],
  chosen: string,
  onChange: (value: string) => void,
): HTMLSelectElement {
  const select = make("select", "");
  fillSelect(select, options, chosen);
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

export function textBox(
  value: string,
  onInput: (value: string) => void,
  className = "",
): HTMLInputElement {
  const input = Object.assign(make("input", className), { value, autocomplete: "off" });
  if (className.includes("code"))
    Object.assign(input, { autocapitalize: "off", spellcheck: false });
  input.addEventListener("input", () => onInput(input.value));
  return input;
}

/** `onInput` hears only of numbers, and not of a box that is empty or half typed. */
export function numberBox(value: number, onInput: (value: number) => void): HTMLInputElement {
  const hear = (text: string): unknown => text !== "" && onInput(Number(text));
  return Object.assign(textBox("", hear, "number"), { type: "number", step: "any", value });
}

export function tickBox(checked: boolean, onChange: (checked: boolean) => void): HTMLInputElement {
  const input = Object.assign(make("input", ""), { type: "checkbox", checked });
  input.addEventListener("change", () => onChange(input.checked));
  return input;
}

/** Gives an element the name that a screen reader says. */
export function named<T extends HTMLElement>(name: string, element: T): T {
  element.setAttribute("aria-label", name);
  return element;
}

export function muted(words: string): HTMLElement {
  return make("p", "muted", ...sentence(words));
}

/** A name from a script as people write it: `damage_type` is "Damage type". */
export function spoken(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll(/[_-]/g, " ");
}

/** How many characters of the page's fixed-width type fit in an element. */
export function columnsIn(element: HTMLElement): number {
  return Math.max(36, Math.floor((element.clientWidth - 32) / 8));
}

/** Runs `work` once changes have paused for so many milliseconds, and aborts the run before it. */
export function latestOnly(work: (signal: AbortSignal) => unknown): (pause?: number) => void {
  let [controller, timer] = [new AbortController(), 0];
  return (pause = 0) => {
    controller.abort();
    clearTimeout(timer);
    const { signal } = (controller = new AbortController());
    timer = setTimeout(() => work(signal), pause);
  };
}
