/** The numbers and options that a slider can turn, and turning them. */

import type { Axis, Numeral } from "../engine/protocol";
import { textOf } from "../projects/project";
import type { Projects } from "../projects/projects";
import type { Surveyed } from "../projects/survey";

export interface Dial {
  /** The same for as long as only numbers change in the script. */
  key: string;
  group: string;
  label: string;
  doc: string;
  value: number | boolean;
  /** It is part of a dice term, and so whole and not below 0. */
  inDice: boolean;
  axis: Axis;
}

export interface Range {
  low: number;
  high: number;
  step: number;
}

export const OPTIONS = "Options of the rules";

/** Those of the open file first, and the options last. */
export function dialsOf({ project, outlines, catalog }: Surveyed): Dial[] {
  const files = outlines.toSorted(
    (a, b) => +(b.file === project.main) - +(a.file === project.main),
  );
  const numerals = files.flatMap(({ file, numerals }) =>
    numerals.map(({ from, to, value, owner, label, inDice }: Numeral, at): Dial => {
      const group = [file === project.main ? "" : file, owner].filter(Boolean).join(" · ");
      const axis = { numeral: { file, from, to } };
      return { key: `${file} ${at} ${owner}`, group, label, doc: "", value, inDice, axis };
    }),
  );
  const options = ("ok" in catalog ? catalog.ok.options : []).flatMap(
    ({ name, doc, value: code }) => {
      if (code === null) return [];
      const value = code === "true" || (code !== "false" && Number(code));
      return {
        key: name,
        group: OPTIONS,
        label: name,
        doc,
        value,
        inDice: false,
        axis: { option: name },
      };
    },
  );
  return [...numerals, ...options];
}

/** From nothing to about twice the value, in steps as fine as its digits. */
export function rangeOf({ value, inDice }: Dial): Range {
  const number = Number(value);
  const step = 10 ** -Math.min(4, String(number).split(".")[1]?.length ?? 0);
  const reach = Math.max(Math.ceil(2 * Math.abs(number)), step < 1 ? 1 : 10);
  return number < 0 ? { low: -reach, high: 0, step } : { low: inDice ? 1 : 0, high: reach, step };
}

/** Writes the value into the script, or sets the option. The other dials' places move to match. */
export function turn(projects: Projects, all: Dial[], dial: Dial, value: number | boolean): void {
  dial.value = value;
  if ("option" in dial.axis) {
    const { option } = dial.axis;
    const others = projects.current.options.filter(([name]) => name !== option);
    return projects.change({ options: [...others, [option, spelt(value)]] });
  }
  const place = dial.axis.numeral;
  const [text, { from, to }] = [textOf(projects.current, place.file), place];
  // A bare d66 is two dice read as tens and units.
  const digits = dial.inDice && value === 66 ? "(66)" : spelt(value);
  const written = digits + (text[to - 1] === "%" ? "%" : "");
  const shift = written.length - (to - from);
  for (const { axis } of all) {
    if (!("numeral" in axis) || axis.numeral.file !== place.file || axis.numeral.to < to) continue;
    axis.numeral.to += shift;
    if (axis.numeral !== place) axis.numeral.from += shift;
  }
  projects.write(place.file, text.slice(0, from) + written + text.slice(to));
}

/** Without an exponent, which the language has no way to write. */
function spelt(value: number | boolean): string {
  if (typeof value === "boolean") return String(value);
  return value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 12 });
}
