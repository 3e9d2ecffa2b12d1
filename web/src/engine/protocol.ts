/** What the page asks the engine, and what it gets back. `engine/src/lib.rs` is the other side. */

export interface ScriptFile {
  name: string;
  text: string;
}

/** The project that a request is about. An empty library or world means none. */
export interface Bench {
  files: ScriptFile[];
  main: string;
  library: string;
  world: string;
  options: [name: string, code: string][];
  seed: string;
  /** How many characters fit on a line of the answer. */
  width: number;
  /** A time limit in milliseconds, for work that has no Stop button. */
  patience?: number;
}

export interface Place {
  file: string;
  line: number;
  from: number;
  to: number;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  help: string | null;
  place: Place | null;
}

export interface Die {
  value: number;
  dropped: boolean;
  rerolled: boolean;
  exploded: boolean;
  counted: boolean;
}

export interface Term {
  rolled: { term: string; total: number | null; dice: Die[] };
  moreDice: number;
}

export interface Roll {
  value: string;
  terms: Term[];
  moreTerms: number;
  /** Null unless the value is itself odds. */
  exactOdds: boolean | null;
}

export type Measure = "exactly" | "atLeast" | "atMost";
export type Axis = { numeral: { file: string; from: number; to: number } } | { option: string };
export type Study =
  | { curve: { axis: Axis; title: string; values: number[]; reach: number | null } }
  | { vary: { name: string; by: number } };

/** A question about the open script's last line. */
export interface Asked {
  instead?: [title: string, code: string];
  compare?: string[];
  measure?: Measure;
  /** Asks only whether the outcome is this one, or whether it is not. */
  outcome?: [name: string, is: boolean];
  study?: Study;
  best?: "highest" | "lowest";
  sampled?: boolean;
}

export type Scalar = string | number | boolean | null;
export type Interval = [low: number, high: number];

export interface Table {
  label: string | null;
  mean: number | null;
  meanInterval: Interval | null;
  rows: { from: Scalar; to: Scalar; p: number; interval: Interval | null }[];
}

export type Refused = [comparison: string, why: Problem[]][];

export interface Shown {
  chart: [shown: string, saved: string] | null;
  tables: Table[];
  text: string | null;
  variety: number;
  refused: Refused;
  warnings: Problem[];
}

export interface Appraisal {
  kinds: {
    kind: string;
    entries: { name: string; homebrew: boolean; verdict: string; summary: string }[];
  }[];
  notes: string[];
}

export interface Completions {
  from: number;
  options: { text: string; what: string; signature: string; doc: string }[];
}

export type Written =
  { code: string } | { text: string } | { list: Written[] } | { record: [string, Written][] };

export interface EntryDraft {
  kind: string;
  name: string;
  like: string | null;
  doc: string;
  fields: [name: string, value: Written][];
  builtOn: string[];
}

export interface WorldDraft {
  name: string;
  doc: string;
  offers: [kind: string, name: string, isOffered: boolean][];
}

export interface Numeral {
  from: number;
  to: number;
  value: number;
  owner: string;
  label: string;
  inDice: boolean;
}

export interface Outline {
  file: string;
  uses: string[];
  entries: EntryDraft[];
  worlds: [name: string, doc: string][];
  lets: string[];
  numerals: Numeral[];
}

export type Shape =
  | { is: "any" | "number" | "bool" | "text" | "function" | "formula" | "roll" }
  | { is: "member"; of: string[] }
  | { is: "entry"; kind: string }
  | { is: "list"; item: Shape }
  | { is: "record"; key: Shape; item: Shape };

export interface Field {
  name: string;
  doc: string;
  shape: Shape;
  required: boolean;
  default: string | null;
}

export interface Entry {
  name: string;
  doc: string;
  offered: boolean;
  file: string | null;
}

export interface Kind {
  name: string;
  doc: string;
  lineage: string[];
  fields: Field[];
  entries: Entry[];
}

export interface Catalog {
  kinds: Kind[];
  options: { name: string; doc: string; value: string | null }[];
  tables: string[];
  worlds: string[];
}

export interface ImportOptions {
  kind: string;
  new_kind: boolean;
  sheet: string | null;
  ignore: string[];
  decimal: "point" | "comma" | null;
  name: string | null;
  roll: string | null;
  inline_dice: boolean;
}

export interface CellFault extends Omit<Problem, "place"> {
  grid: number | null;
  row: number | null;
  column: number | null;
}

export interface Imported {
  script: string | null;
  sheets: string[];
  grids: { name: string; rows: { number: number; cells: { column: number; text: string }[] }[] }[];
  faults: CellFault[];
}

/** What the prompt says to one input. `saved` is the file that `:save` wrote. */
export interface Answered {
  campaign: string;
  text: string;
  saved: ScriptFile | null;
}

type Nothing = Record<string, never>;

/** For each action, what it takes besides the project, and what it gives. */
export interface Actions {
  decode: [Nothing, string];
  arguments: [Nothing, string[]];
  highlight: [Nothing, [from: number, to: number, kind: string][]];
  check: [Nothing, Problem[]];
  tidy: [Nothing, string];
  test: [Nothing, [name: string, faults: Problem[]][]];
  complete: [{ before: string }, Completions];
  outlines: [Nothing, Outline[]];
  catalog: [Nothing, Catalog];
  sheet: [{ kind: string; entry: string }, { text: string; figures: Record<string, number> }];
  writeEntry: [{ replaced: string | null; draft: EntryDraft }, string];
  writeWorld: [{ replaced: string | null; draft: WorldDraft }, string];
  roll: [{ sampled: boolean }, Roll];
  explain: [Nothing, string];
  odds: [{ asked: Asked; pixels: number; trials: number | null }, Shown];
  sample: [{ asked: Asked; from: number; to: number }, [part: string, refused: Refused]];
  estimate: [{ asked: Asked; pixels: number; parts: string[] }, [all: string, shown: Shown]];
  balance: [{ request: { kind?: string }; pixels: number }, [Shown, Appraisal]];
  book: [{ options: { title: string; homebrew: boolean } }, [text: string, warnings: Problem[]]];
  import: [{ name: string; isWorkbook: boolean; uses: string[]; options: ImportOptions }, Imported];
  export: [{ kind: string }, string];
  exportFoundry: [{ table: string }, string];
  prompt: [{ campaign: string; reload: boolean; seed: string; line: string }, Answered];
}

export type Reply<T> = { ok: T } | { problems: Problem[] };

export type ToWorker = { module: WebAssembly.Module } | { request: string; bytes: Uint8Array };
export type FromWorker =
  { printed: string } | { progress: number } | { reply: string } | { crash: string };
