/** Building the page. Strings always become text nodes, so a script's text is never markup. */

type Child = Node | string | false | null;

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
  element.append(...children.filter((child) => child !== false && child !== null));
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

export function fillSelect(
  select: HTMLSelectElement,
  options: [value: string, label: string][],
  chosen: string,
): void {
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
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

export function download(name: string, type: string, text: string): void {
  const link = make("a", "");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Shows a message above the page until it is closed, with a link to copy if there is one. */
export function notify(message: string, link?: string): void {
  const field = find<HTMLInputElement>("link");
  find("notice-text").textContent = message;
  find("notice").hidden = false;
  field.hidden = link === undefined;
  field.value = link ?? "";
  if (link) field.select();
}
