/** Forms that open over the page. */

import { button, fill, make, named, textBox, type Child } from "./dom";

export class Dialog {
  readonly body = make("div", "dialog-body");
  private readonly confirm = make("button", "primary");
  private readonly element = make("dialog", "");
  private readonly closing = new AbortController();

  /** `onConfirm` says whether the dialog is done with. */
  constructor(title: string, verb: string, onConfirm: () => boolean | Promise<boolean>, size = "") {
    this.confirm.append(verb);
    const cancel = button("Cancel", () => this.element.close());
    const foot = make("div", "dialog-foot", cancel, this.confirm);
    const form = make("form", "", make("h2", "", title), this.body, foot);
    form.noValidate = true;
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await onConfirm()) this.element.close();
    });
    this.element.className = size;
    this.element.append(form);
    this.element.addEventListener("close", () => {
      this.closing.abort();
      this.element.remove();
    });
  }

  /** Aborted once the dialog has closed. */
  get closed(): AbortSignal {
    return this.closing.signal;
  }

  show(...content: Child[]): void {
    fill(this.body, ...content);
    document.body.append(named(this.element.querySelector("h2")?.textContent ?? "", this.element));
    this.element.showModal();
  }
}

/** Asks for a name. `take` uses it, or else says what is wrong with it. */
export function askName(
  title: string,
  name: string,
  take: (name: string) => string | undefined,
): void {
  const complaint = Object.assign(make("p", "complaint"), { role: "status" });
  const box = named(
    "Name",
    textBox(name, () => fill(complaint)),
  );
  const dialog = new Dialog(title, "OK", () => {
    const why = box.value.trim() ? take(box.value.trim()) : "It needs a name.";
    fill(complaint, why);
    return why === undefined;
  });
  dialog.show(box, complaint);
  box.select();
}
