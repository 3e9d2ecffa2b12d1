/** Odds as a chart and as tables. */

import { button, download, make } from "./dom";
import { stemOf } from "./format";
import type { Chart, Series } from "./protocol";

const MOST_ROWS = 300;
const RANGES = 60;
/** A smaller chance rounds to 0.00%. */
const SLIGHT = 0.00005;

let chartUrl = "";

function percent(p: number): string {
  if (p > 0 && p < SLIGHT) return "<0.01%";
  return p < 1 - 1e-12 && p > 1 - SLIGHT ? ">99.99%" : `${(p * 100).toFixed(2)}%`;
}

function figure(number: number): string {
  return number.toLocaleString("en", { maximumFractionDigits: 4, useGrouping: false });
}

function label(value: unknown): string {
  if (value === null) return "none";
  if (typeof value !== "object") return typeof value === "number" ? figure(value) : String(value);
  if (Array.isArray(value)) return `[${value.map(label).join(", ")}]`;
  const fields = Object.entries(value).map(([key, field]) => `${key}: ${label(field)}`);
  return `{ ${fields.join(", ")} }`;
}

type Row = [name: string, p: number];

/** One row for each outcome. Many numbers are put in ranges, with one for each slight tail. */
function rowsOf(outcomes: Series["outcomes"]): Row[] {
  if (outcomes.length <= MOST_ROWS || outcomes.some(({ value }) => typeof value !== "number")) {
    return outcomes.map(({ value, p }) => [label(value), p]);
  }
  const tail = (from: Series["outcomes"]): number => {
    let sum = 0;
    return from.findIndex(({ p }) => (sum += p) >= SLIGHT);
  };
  const [first, end] = [tail(outcomes), outcomes.length - tail(outcomes.toReversed())];
  const step = Math.ceil((end - first) / RANGES);
  const groups = [outcomes.slice(0, first)];
  for (let at = first; at < end; at += step)
    groups.push(outcomes.slice(at, Math.min(at + step, end)));
  groups.push(outcomes.slice(end));
  return groups
    .filter((group) => group.length > 0)
    .map((group) => {
      const ends = new Set([group[0], group.at(-1)].map((it) => label(it?.value)));
      return [[...ends].join(" to "), group.reduce((sum, { p }) => sum + p, 0)];
    });
}

function table({ label: title, outcomes, mean }: Series): HTMLElement {
  const all = rowsOf(outcomes);
  const tallest = all.reduce((most, [, p]) => Math.max(most, p), 0);
  const whole = all.reduce((sum, [, p]) => sum + p, 0);
  let below = 0;
  const rows = all.slice(0, MOST_ROWS).map(([name, p]) => {
    const bar = make("div", "meter");
    bar.style.width = `${(p / tallest) * 100}%`;
    const figures = [p, whole - below, (below += p)].map((it) => make("td", "", percent(it)));
    return make("tr", "", make("th", "", name), make("td", "wide", bar), ...figures);
  });
  const heads = ["Outcome", "", "Exactly", "At least", "At most"];
  const left = all.length - MOST_ROWS;
  const notes = [title, mean !== null && `mean ${figure(mean)}`, left > 0 && `${left} more rows`];
  return make(
    "table",
    "",
    make("caption", "", notes.filter(Boolean).join(" · ")),
    make("thead", "", make("tr", "", ...heads.map((head) => make(head ? "th" : "td", "", head)))),
    make("tbody", "", ...rows),
  );
}

/** The chart is an image, so nothing in it can run. */
function chartView({ shown, saved }: Chart, name: string): HTMLElement {
  URL.revokeObjectURL(chartUrl);
  chartUrl = URL.createObjectURL(new Blob([shown], { type: "image/svg+xml" }));
  const image = make("img", "chart");
  image.src = chartUrl;
  image.alt = "A chart of the odds in the table below";
  const save = (): void => download(`${stemOf(name)}.svg`, "image/svg+xml", saved);
  return make("figure", "", image, button("Download chart", save, "quiet"));
}

export function oddsView(series: Series[], chart: Chart | null, name: string): HTMLElement {
  return make("div", "", chart && chartView(chart, name), ...series.map(table));
}
