/** The message above the page. */

import { button, fill, find, make, named, sentence } from "./dom";

export interface Extra {
  /** A link to copy. */
  link?: string;
  action?: [label: string, run: () => void];
}

/** Shows a message until it is closed or another takes its place. */
export function notify(message: string, { link, action }: Extra = {}): void {
  const notice = find("notice");
  const field = named("Link to this project", make("input", ""));
  const act = (): void => {
    closeNotice();
    action?.[1]();
  };
  fill(
    notice,
    make("span", "grow", ...sentence(message)),
    link !== undefined && Object.assign(field, { id: "link", value: link, readOnly: true }),
    action && button(action[0], act, "primary"),
    button("Close", closeNotice),
  );
  notice.hidden = false;
  field.select();
}

export function closeNotice(): void {
  find("notice").hidden = true;
  fill(find("notice"));
}

/** A link on show no longer holds the project once that changes. */
export function withdrawLink(): void {
  if (document.getElementById("link")) closeNotice();
}
