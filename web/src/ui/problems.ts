/** The engine's errors and warnings, as the page shows them. */

import type { Place, Problem } from "../engine/protocol";
import { button, make, sentence } from "./dom";

export type Reveal = (place: Place) => void;

export function problemText({ message, help }: Pick<Problem, "message" | "help">): HTMLElement {
  const hint = help !== null && make("p", "help", ...sentence(help));
  return make("div", "problem-text", make("p", "", ...sentence(message)), hint);
}

/** Warnings are shown only where there is no error. A click on a place calls `reveal`. */
export function problemList(problems: Problem[], reveal?: Reveal): HTMLElement {
  const item = (problem: Problem): HTMLElement => {
    const { place, severity } = problem;
    const link =
      reveal && place && button(`Line ${place.line} of ${place.file}`, () => reveal(place));
    return make("li", `problem ${severity}`, problemText(problem), link);
  };
  const errors = problems.filter((it) => it.severity === "error");
  return make("ul", "problems", ...(errors.length > 0 ? errors : problems).map(item));
}

/** The first problem, for a notice. */
export function inWords([first]: Problem[]): string {
  return `${first?.message ?? ""} ${first?.help ?? ""}`.trim();
}
