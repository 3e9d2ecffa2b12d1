/** The engine's errors and warnings, as the page shows them. */

import { button, make, sentence } from "./dom";
import type { Problem } from "./protocol";

export function problemText(problem: Problem): HTMLElement {
  const help = problem.help !== null && make("p", "help", ...sentence(problem.help));
  return make("div", "problem-text", make("p", "", ...sentence(problem.message)), help);
}

/** The errors among `problems`. A click on a line number calls `reveal`. */
export function problemList(problems: Problem[], reveal?: (problem: Problem) => void): HTMLElement {
  const item = (problem: Problem): HTMLElement => {
    const place =
      reveal && problem.line !== null && button(`Line ${problem.line}`, () => reveal(problem));
    return make("li", "problem", problemText(problem), place ?? null);
  };
  return make("ul", "problems", ...problems.filter((it) => it.severity === "error").map(item));
}
