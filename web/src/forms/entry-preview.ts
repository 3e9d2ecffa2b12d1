/** What an entry would be if it were saved now: its faults, its sheet and its odds. */

import { chartView } from "../answers/odds-view";
import { Engine } from "../engine/engine";
import type { Bench, Catalog, EntryDraft, Kind, Problem, Reply } from "../engine/protocol";
import { withText } from "../projects/project";
import type { Projects } from "../projects/projects";
import { measuresOf } from "../projects/survey";
import { columnsIn, fill, latestOnly, make, muted, spoken } from "../ui/dom";
import { problemList } from "../ui/problems";

/** In milliseconds: how long typing must pause, and how long each answer may take. */
const PAUSE = 200;
const PATIENCE = 8000;
const TRIALS = 200;

/** One for what the Save button waits for, and one for the slower odds. */
const [writer, solver] = [new Engine(), new Engine()];

interface Trial {
  bench: Bench;
  text: string;
  /** What the entry adds to the script's errors and warnings. */
  problems: Problem[];
}

export class EntryPreview {
  private readonly parts = {
    faults: make("div", ""),
    sheet: make("div", ""),
    odds: make("div", ""),
  };
  readonly element = make("aside", "preview", this.parts.faults, this.parts.sheet, this.parts.odds);
  private readonly update = latestOnly((signal) =>
    this.show(AbortSignal.any([signal, this.closed])),
  );
  private readonly before: Promise<Reply<Problem[]>>;

  constructor(
    private readonly projects: Projects,
    private readonly catalog: Catalog,
    private readonly kind: Kind,
    private readonly draft: EntryDraft,
    private readonly replaced: string | null,
    private readonly closed: AbortSignal,
  ) {
    this.before = writer.ask("check", this.bench(), {});
  }

  refresh(): void {
    this.update(PAUSE);
  }

  /** The open file's text with the entry, unless that adds an error, which is then shown. */
  async accepted(): Promise<string | undefined> {
    const trial = await this.attempt(this.closed);
    const problems = "ok" in trial ? trial.ok.problems : trial.problems;
    if ("ok" in trial && problems.every(({ severity }) => severity !== "error"))
      return trial.ok.text;
    fill(this.parts.faults, problemList(problems));
    this.parts.faults.scrollIntoView({ block: "nearest" });
    return undefined;
  }

  /** A world might not offer the entry, and would hide what the form itself says. */
  private bench(): Bench {
    return { ...this.projects.bench(columnsIn(this.element)), world: "", patience: PATIENCE };
  }

  private async attempt(signal: AbortSignal): Promise<Reply<Trial>> {
    const { draft, replaced } = this;
    const written = await writer.ask("writeEntry", this.bench(), { replaced, draft }, { signal });
    if (!("ok" in written)) return written;
    const bench = withText(this.bench(), this.projects.current.main, written.ok);
    const [before, after] = [await this.before, await writer.ask("check", bench, {}, { signal })];
    if (!("ok" in after)) return after;
    const isOld = ({ message }: Problem): boolean =>
      "ok" in before &&
      before.ok.some((it) => it.message === message) &&
      !message.includes(draft.name);
    return { ok: { bench, text: written.ok, problems: after.ok.filter((it) => !isOld(it)) } };
  }

  private async show(signal: AbortSignal): Promise<void> {
    const { parts, draft, kind } = this;
    const isMissing = (name: string): boolean =>
      !draft.like && !draft.fields.some(([it]) => it === name);
    const missing = kind.fields
      .filter((it) => it.required && isMissing(it.name))
      .map(({ name }) => name);
    const needed = [...(draft.name ? [] : ["name"]), ...missing].map(spoken);
    const trial = needed.length === 0 ? await this.attempt(signal) : undefined;
    const problems = !trial ? [] : "ok" in trial ? trial.ok.problems : trial.problems;
    fill(
      parts.faults,
      !trial && muted(`Fill in ${needed.join(" and ")} to see it here.`),
      problemList(problems),
    );
    const isSound =
      trial && "ok" in trial && problems.every(({ severity }) => severity !== "error");
    // The last sheet that worked stays, faded, so that the form does not jump with each slip.
    for (const part of [parts.sheet, parts.odds]) part.classList.toggle("faded", !isSound);
    if (!isSound) return;
    const { bench } = trial.ok;
    const sheet = await writer.ask(
      "sheet",
      bench,
      { kind: kind.name, entry: draft.name },
      { signal },
    );
    if (!("ok" in sheet)) return fill(parts.sheet, problemList(sheet.problems));
    const budgets = Object.entries(sheet.ok.figures).filter(([name]) => name.endsWith("_left"));
    const budget = ([name, left]: [string, number]): HTMLElement =>
      make(
        "p",
        left < 0 ? "budget over" : "budget",
        `${spoken(name)}: `,
        make("b", "", String(left)),
      );
    const isTaken = kind.entries.some(
      ({ name, file }) => !file && name.toLowerCase() === draft.name.toLowerCase(),
    );
    const taken = isTaken && muted(`This takes the place of the rulebook's ${draft.name}.`);
    fill(parts.sheet, taken, ...budgets.map(budget), make("pre", "sheet", sheet.ok.text));
    await this.showOdds(bench, signal);
  }

  /** The odds of the kind's first measure if it has one, or else of the entry's first dice. */
  private async showOdds(bench: Bench, signal: AbortSignal): Promise<void> {
    const { kind, draft, parts } = this;
    const entry = `${kind.name}("${draft.name.replace(/["\\{]/g, "\\$&")}")`;
    const measures = measuresOf(this.catalog, kind);
    const isRolled = (name: string): boolean => draft.fields.some(([it]) => it === name);
    const dice = kind.fields.find(({ name, shape }) => shape.is === "roll" && isRolled(name));
    const instead = measures ? `${measures}[1].trial(${entry})` : dice && `${entry}.${dice.name}`;
    if (!instead) return fill(parts.odds);
    const title = measures ? "the rulebook's balance trial" : `${draft.name}: ${dice?.name}`;
    const question = {
      asked: { instead: [title, instead] as [string, string] },
      pixels: parts.odds.clientWidth,
    };
    let reply = await solver.ask(
      "odds",
      { ...bench, patience: PATIENCE / 4 },
      { ...question, trials: null },
      { signal },
    );
    if (!("ok" in reply))
      reply = await solver.ask("odds", bench, { ...question, trials: TRIALS }, { signal });
    const chart = "ok" in reply && reply.ok.chart;
    fill(
      parts.odds,
      chart ? chartView(chart, draft.name) : muted("Its odds could not be worked out here."),
    );
  }
}
