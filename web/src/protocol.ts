/** What the page asks the engine, and what it gets back. `engine/src/lib.rs` is the other side. */

/** A script, with the library and the world chosen for it. An empty choice means none. */
export interface Script {
  name: string;
  text: string;
  library: string;
  world: string;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  help: string | null;
  /** These three are null unless the problem lies in the script itself. */
  line: number | null;
  from: number | null;
  to: number | null;
}

export interface Die {
  value: number;
  dropped: boolean;
  rerolled: boolean;
  exploded: boolean;
  counted: boolean;
}

export interface Term {
  term: string;
  total: number | null;
  dice: Die[];
}

export interface Series {
  label?: string;
  outcomes: { value: unknown; p: number }[];
  mean: number | null;
  trials?: number;
}

/** Two SVG files: one as wide as was asked for, and one at full width. */
export interface Chart {
  shown: string;
  saved: string;
}

export interface Completion {
  text: string;
  what: string;
  signature: string;
  doc: string;
}

export interface Entry {
  name: string;
  doc: string;
}

export type Measure = "exactly" | "atLeast" | "atMost";

/** For each action, what it takes besides the script, and what it gives. */
export interface Actions {
  decode: [{ bytes: number[] }, string];
  highlight: [object, [from: number, to: number, kind: string][]];
  check: [object, Problem[]];
  complete: [{ before: string }, { from: number; options: Completion[] }];
  roll: [object, { dice: Term[]; value: string; isOdds: boolean }];
  explain: [object, string];
  odds: [
    { compare: string[]; measure: Measure; sample: boolean; pixels: number },
    { series: Series[]; chart: Chart | null },
  ];
  whatIf: [{ code: string }, string];
  worlds: [object, Entry[]];
  catalog: [object, { kind: string; entries: Entry[] }[]];
  sheet: [{ kind: string; entry: string }, string];
  book: [{ title: string }, string];
}

/** `width` is how many characters fit on a line of the answer. */
export type Context = Script & { seed?: string; width?: number };

export type Reply<T> = { ok: T } | { problems: Problem[] };

export type ToWorker = { module: WebAssembly.Module } | { request: string };
export type FromWorker = { printed: string } | { reply: string } | { crash: string };
