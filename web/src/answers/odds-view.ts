/** Odds as a chart and as tables. */

import type { Interval, Scalar, Shown, Table } from "../engine/protocol";
import { button, download, make } from "../ui/dom";
import { problemList } from "../ui/problems";

/** A smaller chance rounds to 0.00%. */
const SLIGHT = 0.00005;

function percent(p: number): string {
  if (p > 0 && p < SLIGHT) return "<0.01%";
  return p < 1 - 1e-9 && p > 1 - SLIGHT ? ">99.99%" : `${(Math.max(0, p) * 100).toFixed(2)}%`;
}

function figure(number: number): string {
  return number.toLocaleString("en", { maximumFractionDigits: 4, useGrouping: false });
}

export function label(value: Scalar): string {
  return typeof value === "number" ? figure(value) : String(value ?? "none");
}

/** Half of a 95% interval. */
function margin([low, high]: Interval): number {
  return Number(((high - low) / 2).toPrecision(2));
}

function table({ label: title, mean, meanInterval, rows }: Table): HTMLElement {
  const tallest = Math.max(...rows.map(({ p }) => p));
  const whole = rows.reduce((sum, { p }) => sum + p, 0);
  let below = 0;
  const body = rows.map(({ from, to, p, interval }) => {
    const bar = make("div", "meter");
    bar.style.width = `${(p / tallest) * 100}%`;
    const name = from === to ? label(from) : `${label(from)} to ${label(to)}`;
    const doubt = interval && make("span", "muted", ` ± ${(100 * margin(interval)).toFixed(2)}`);
    const sums = [whole - below, (below += p)].map((it) => make("td", "", percent(it)));
    const cells = [make("td", "wide", bar), make("td", "", percent(p), doubt), ...sums];
    return make("tr", "", make("th", "", name), ...cells);
  });
  const heads = ["Outcome", "", "Exactly", "At least", "At most"];
  const doubt = meanInterval ? ` ± ${figure(margin(meanInterval))}` : "";
  const notes = [title, mean !== null && `mean ${figure(mean)}${doubt}`];
  return make(
    "table",
    "",
    make("caption", "", notes.filter(Boolean).join(" · ")),
    make("thead", "", make("tr", "", ...heads.map((head) => make(head ? "th" : "td", "", head)))),
    make("tbody", "", ...body),
  );
}

/** The chart is an image, so nothing in it can run. */
export function chartView([shown, saved]: [string, string], stem: string): HTMLElement {
  const image = make("img", "chart");
  image.src = `data:image/svg+xml,${encodeURIComponent(shown)}`;
  image.alt = "A chart of the figures below";
  // With its size known before it is drawn, what lies under the chart does not jump.
  const [, width, height] = /width="([\d.]+)" height="([\d.]+)"/.exec(shown) ?? [];
  if (width && height) Object.assign(image, { width, height });
  const save = (): void => download(`${stem}.svg`, "image/svg+xml", saved);
  return make("figure", "", image, button("Download chart", save, "quiet"));
}

export function oddsView({ chart, tables, text, warnings }: Shown, stem: string): HTMLElement {
  const words = text !== null && make("pre", "report", text);
  return make(
    "div",
    "",
    problemList(warnings),
    chart && chartView(chart, stem),
    words,
    ...tables.map(table),
  );
}
