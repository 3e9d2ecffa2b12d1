/** A sheet as it was read, with each fault in its cell. */

import type { CellFault, Imported } from "../engine/protocol";
import { make, muted, named, tickBox } from "../ui/dom";
import { problemText } from "../ui/problems";

/** Rows past these are shown only if they have a fault. */
const MOST_ROWS = 60;
const MOST_COLUMNS = 100;

function letters(column: number): string {
  return (
    (column >= 26 ? letters(Math.floor(column / 26) - 1) : "") +
    String.fromCharCode(65 + (column % 26))
  );
}

/** Where a fault lies, as a spreadsheet would say it. */
export function cellName({ row, column }: CellFault): string {
  return row === null ? "" : column === null ? `Row ${row}: ` : `Cell ${letters(column)}${row}: `;
}

/** `ignored` has the letters of the columns that are left out, and `onIgnore` hears of a change. */
export function gridView(
  { grids, faults }: Imported,
  index: number,
  ignored: string[],
  onIgnore: (letters: string[]) => void,
): HTMLElement {
  const { name = "", rows = [] } = grids[index] ?? {};
  const own = faults.filter(({ grid }) => grid === index);
  const shown = rows.filter(
    ({ number }, at) => at < MOST_ROWS || own.some(({ row }) => row === number),
  );
  const used = [...shown.flatMap(({ cells }) => cells), ...own].map(({ column }) => column ?? 0);
  const columns = [...new Set(used)].sort((a, b) => a - b).slice(0, MOST_COLUMNS);
  const head = (column: number): HTMLElement => {
    const name = letters(column);
    const toggle = (isRead: boolean): void =>
      onIgnore(isRead ? ignored.filter((it) => it !== name) : [...ignored, name]);
    return make(
      "th",
      "",
      make(
        "label",
        "",
        named(`Read column ${name}`, tickBox(!ignored.includes(name), toggle)),
        name,
      ),
    );
  };
  const cell = (
    tag: "th" | "td",
    text: string,
    row: number,
    column: number | null,
  ): HTMLElement => {
    const here = own.filter((fault) => fault.row === row && fault.column === column);
    const isIgnored = column !== null && ignored.includes(letters(column));
    const severity = here.find((it) => it.severity === "error")?.severity ?? here[0]?.severity;
    return make(tag, severity ?? (isIgnored ? "faded" : ""), text, ...here.map(problemText));
  };
  const body = shown.map(({ number, cells }) => {
    const textAt = (column: number): string => cells.find((it) => it.column === column)?.text ?? "";
    const all = columns.map((column) => cell("td", textAt(column), number, column));
    return make("tr", "", cell("th", String(number), number, null), ...all);
  });
  const table = make(
    "table",
    "grid",
    grids.length > 1 && make("caption", "", name),
    make("thead", "", make("tr", "", make("td", ""), ...columns.map(head))),
    make("tbody", "", ...body),
  );
  const more = rows.length - shown.length;
  return make("div", "scrolls", table, more > 0 && muted(`And ${more} more rows.`));
}
