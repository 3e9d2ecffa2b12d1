/** The result of one roll, with its dice. */

import { make } from "../ui/dom";
import type { Die, Roll, Term } from "../engine/protocol";

/** A value this short is shown large. */
const SHORT = 28;

const MARKS = ["dropped", "rerolled", "exploded", "counted"] as const;

function dieView(die: Die): HTMLElement {
  const marks = MARKS.filter((mark) => die[mark]).join(" ");
  const face = make("span", `die ${marks}`, String(die.value));
  if (marks) {
    face.title = marks;
    face.append(make("span", "unseen", ` ${marks}`));
  }
  return face;
}

function more(count: number): HTMLElement | false {
  return count > 0 && make("span", "muted", `and ${count.toLocaleString("en")} more`);
}

function termView({ rolled: { term, dice, total }, moreDice }: Term): HTMLElement {
  const faces = dice.map(dieView);
  const sum = dice.length > 1 && total !== null && make("span", "muted", `= ${total}`);
  return make("li", "", make("code", "", term), ...faces, more(moreDice), sum);
}

export function rollView({ value, terms, moreTerms }: Roll): HTMLElement {
  const isShort = value.length <= SHORT && !value.includes("\n");
  const dice = make("ul", "dice", ...terms.map(termView));
  const shown = value !== "" && make("pre", isShort ? "value short" : "value", value);
  const all = make("div", "roll", shown, terms.length > 0 && dice, more(moreTerms));
  return value === "" && terms.length === 0 ? make("div", "") : all;
}
