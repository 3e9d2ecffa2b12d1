/** The result of one roll, with its dice. */

import { make } from "./dom";
import type { Die, Term } from "./protocol";

const MOST_TERMS = 40;
const MOST_DICE = 60;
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

function termView({ term, dice, total }: Term): HTMLElement {
  const faces = dice.slice(0, MOST_DICE).map(dieView);
  const sum = dice.length > 1 && total !== null && make("span", "muted", `= ${total}`);
  return make("li", "", make("code", "", term), ...faces, more(dice.length - MOST_DICE), sum);
}

export function rollView(value: string, terms: Term[]): HTMLElement {
  const isShort = value.length <= SHORT && !value.includes("\n");
  const dice = make("ul", "dice", ...terms.slice(0, MOST_TERMS).map(termView));
  const shown = value !== "" && make("pre", isShort ? "value short" : "value", value);
  const all = make("div", "roll", shown, terms.length > 0 && dice, more(terms.length - MOST_TERMS));
  return value === "" && terms.length === 0 ? make("div", "") : all;
}
