/** The tab for changing numbers by hand, and for the questions that take many sets of odds. */

import { hasProblem } from "../engine/engine";
import type { Asked, Reply, Shown } from "../engine/protocol";
import type { Projects } from "../projects/projects";
import type { Survey, Surveyed } from "../projects/survey";
import { fill, find, make, muted, numberBox, picker, type Child, type Choice } from "../ui/dom";
import { showBalance } from "./balance";
import { rangeOf, type Dial } from "./dials";
import { OddsPanel, type Surroundings } from "./odds-panel";
import { label } from "./odds-view";
import { Sliders } from "./sliders";

export type Question = "odds" | "curve" | "reach" | "vary" | "best" | "balance";

/** How many values a curve tries, and how many break-even does. */
const POINTS = 21;
const STEPS = 201;

function field(words: string, control: HTMLElement): HTMLElement {
  return make("label", "", words, control);
}

/** At most `most` values from one end to the other, at a round multiple of `step`. */
function valuesBetween(from: number, to: number, step: number, most: number): number[] {
  const span = Math.abs(to - from);
  const multiples = [1, 2, 5].map(
    (it) => it * 10 ** Math.floor(Math.log10(span / step / most || 1)),
  );
  const fits = (multiple: number): boolean => multiple >= 1 && span / (step * multiple) < most;
  const stride = step * ([1, ...multiples].find(fits) ?? 10 * (multiples[0] ?? 1));
  const at = (index: number): number =>
    Number((from + Math.sign(to - from) * index * stride).toFixed(9));
  return Array.from({ length: Math.floor(span / stride + 1e-9) + 1 }, (_, index) => at(index));
}

export class WhatIf {
  private readonly panel: OddsPanel;
  private readonly sliders: Sliders;
  private axis?: { key: string; from: number; to: number };
  private reach = 50;
  private vary = { name: "", by: 1 };
  private best: "highest" | "lowest" = "highest";
  private kind = "";
  /** For a roll whose outcomes are names, and so have no mean: those names, and the one asked about. */
  private outcomes: string[] = [];
  private outcome?: [name: string, is: boolean];
  private hasChoices = false;
  private controlsFor = "";

  constructor(
    private readonly projects: Projects,
    private readonly survey: Survey,
    private readonly around: Surroundings,
    private readonly onChange: () => void,
  ) {
    this.panel = new OddsPanel(find("study"), around, (reply) => this.onReply(reply));
    this.sliders = new Sliders(projects, survey, (dial) => {
      this.sweep(dial);
      this.choose(this.question === "reach" ? "reach" : "curve");
    });
    find("questions").addEventListener("change", onChange);
    projects.listen((_, before) => {
      if (before) return;
      [this.axis, this.kind] = [undefined, ""];
      fill(find("study"));
    });
  }

  private get question(): Question {
    return document.querySelector<HTMLInputElement>("#questions :checked")?.value as Question;
  }

  choose(question: Question, kind = this.kind): void {
    this.kind = kind;
    document.querySelectorAll<HTMLInputElement>("#questions input").forEach((it) => {
      it.checked = it.value === question;
    });
    this.onChange();
  }

  async refresh(signal: AbortSignal, sampled: boolean): Promise<void> {
    const { question, projects } = this;
    const compare = projects.current.comparisons;
    find("sliders").hidden = question === "balance";
    if (question === "odds") {
      this.controls("odds", () => []);
      return this.ask({ compare, sampled }, signal);
    }
    if (question === "best") {
      const goals: Choice[] = [
        ["highest", "the highest result"],
        ["lowest", "the lowest result"],
      ];
      const pick = (goal: string): void => this.set(() => (this.best = goal as typeof this.best));
      this.controls("best", () => [
        field("Each choose(…) aims for", picker(goals, this.best, pick)),
      ]);
      return this.panel.ask(projects.bench(), { best: this.best }, signal);
    }
    const surveyed = await this.survey.current();
    if (signal.aborted) return;
    if (question === "balance") return this.balance(surveyed, signal);
    await this.findOutcomes(signal);
    const asked = question === "vary" ? this.ranking(surveyed) : this.curve(question === "reach");
    if (asked) await this.ask({ ...asked, outcome: this.outcome, sampled }, signal);
  }

  /** A script that uses `choose` has odds only under best play, so it gets those. */
  private async ask(asked: Asked, signal: AbortSignal): Promise<void> {
    const bench = this.projects.bench();
    await this.panel.ask(bench, asked, signal);
    if (!this.hasChoices) return;
    await this.panel.ask(bench, { ...asked, sampled: false, best: this.best }, signal);
  }

  private set(change: () => unknown): void {
    change();
    this.onChange();
  }

  /** Draws the controls only if `key` says that they differ, so that one in use keeps the focus. */
  private controls(key: unknown, draw: () => Child[]): void {
    const wanted = JSON.stringify([key, this.projects.id]);
    if (wanted !== this.controlsFor) fill(find("controls"), ...draw());
    this.controlsFor = wanted;
  }

  /** A few rolls are enough to tell names from numbers, and to find the likelier names. */
  private async findOutcomes(signal: AbortSignal): Promise<void> {
    const question = { asked: { sampled: true }, pixels: 0, trials: 1 };
    const ask = (trials: number): Promise<Reply<Shown>> =>
      this.around.engine.ask(
        "odds",
        { ...this.projects.bench(), patience: 3000 },
        { ...question, trials },
        { signal },
      );
    const names = (reply: Reply<Shown>): string[] => {
      const rows = ("ok" in reply && reply.ok.tables[0]?.rows) || [];
      return rows.some(({ from }) => typeof from === "string")
        ? rows.map(({ from }) => label(from))
        : [];
    };
    const first = names(await ask(1));
    const more = first.length > 0 ? names(await ask(1000)) : [];
    this.outcomes = more.length > 0 ? more : first;
    if (this.outcomes.includes(this.outcome?.[0] ?? "")) return;
    this.outcome = this.outcomes[0] === undefined ? undefined : [this.outcomes[0], false];
  }

  private outcomePicker(): Child {
    const choices = this.outcomes.flatMap((name): Choice[] => [
      [JSON.stringify([name, true]), name],
      [JSON.stringify([name, false]), `anything but ${name}`],
    ]);
    const pick = (choice: string): void => this.set(() => (this.outcome = JSON.parse(choice)));
    return this.outcome && field("Chance of", picker(choices, JSON.stringify(this.outcome), pick));
  }

  private sweep(dial: Dial): NonNullable<typeof this.axis> {
    const { low, high } = rangeOf(dial);
    return (this.axis = { key: dial.key, from: low, to: high });
  }

  private curve(isBreakEven: boolean): Asked | undefined {
    const dials = this.sliders.dials.filter(({ value }) => typeof value === "number");
    const own = dials.findLast(
      ({ axis }) => "numeral" in axis && axis.numeral.file === this.projects.current.main,
    );
    const dial = dials.find(({ key }) => key === this.axis?.key) ?? own ?? dials[0];
    if (!dial) return this.nothing("A curve needs a number in the script to go through.");
    const axis = this.axis?.key === dial.key ? this.axis : this.sweep(dial);
    const choices = dials.map(({ key, group, label }): Choice => [
      key,
      group ? `${label} (${group})` : label,
    ]);
    const pick = (key: string): void =>
      this.set(() => this.sweep(dials.find((it) => it.key === key) ?? dial));
    this.controls([isBreakEven, dial.key, choices, this.outcomes], () => [
      this.outcomePicker(),
      field("As", picker(choices, dial.key, pick)),
      field(
        "goes from",
        numberBox(axis.from, (it) => this.set(() => this.axis && (this.axis.from = it))),
      ),
      field(
        "to",
        numberBox(axis.to, (it) => this.set(() => this.axis && (this.axis.to = it))),
      ),
      isBreakEven &&
        field(
          "Where does it reach",
          numberBox(this.reach, (it) => this.set(() => (this.reach = it))),
        ),
    ]);
    const values = valuesBetween(
      axis.from,
      axis.to,
      rangeOf(dial).step,
      isBreakEven ? STEPS : POINTS,
    );
    const curve = {
      axis: dial.axis,
      title: dial.label,
      values,
      reach: isBreakEven ? this.reach : null,
    };
    return { compare: this.projects.current.comparisons, study: { curve } };
  }

  private ranking({ project, outlines }: Surveyed): Asked | undefined {
    const lets = outlines.find(({ file }) => file === project.main)?.lets ?? [];
    const entries = outlines.flatMap((it) => it.entries);
    const choices = [
      ...entries
        .toReversed()
        .map(({ kind, name }): Choice => [`${kind} ${name}`, `${name} (${kind})`]),
      ...[...new Set(lets)].map((name): Choice => [name, name]),
    ];
    if (!choices[0])
      return this.nothing("This ranks the numbers of an entry or a `let`, and there is none yet.");
    if (!choices.some(([name]) => name === this.vary.name)) this.raise(choices[0][0]);
    this.controls(["vary", choices, this.vary.name, this.outcomes], () => [
      this.outcomePicker(),
      field(
        "Raise each number of",
        picker(choices, this.vary.name, (it) => this.set(() => this.raise(it))),
      ),
      field(
        "by",
        numberBox(this.vary.by, (it) => this.set(() => (this.vary.by = it))),
      ),
    ]);
    return { study: { vary: this.vary } };
  }

  /** Among scores in the dozens, a step of 1 is often rounded away. */
  private raise(name: string): void {
    const owner = (group: string): string => group.split(" · ").at(-1) ?? "";
    const own = this.sliders.dials.filter(({ group }) => ` ${name}`.endsWith(` ${owner(group)}`));
    this.vary = { name, by: own.some(({ value }) => Number(value) >= 30) ? 10 : 1 };
  }

  private balance({ catalog }: Surveyed, signal: AbortSignal): Promise<void> {
    const options = "ok" in catalog ? catalog.ok.options : [];
    const kinds = options.flatMap(({ name }) => /^(.+)_measures$/.exec(name)?.[1] ?? []);
    if (!kinds.includes(this.kind)) this.kind = "";
    const choices: Choice[] = [
      ["", "all homebrew"],
      ...kinds.map((it): Choice => [it, `every ${it}`]),
    ];
    const pick = (kind: string): void => this.set(() => (this.kind = kind));
    this.controls(["balance", kinds, this.kind], () => [
      field("Weigh", picker(choices, this.kind, pick)),
    ]);
    return showBalance(this.panel, this.around, this.projects.bench(), this.kind, signal);
  }

  private nothing(words: string): undefined {
    this.controls("none", () => []);
    this.panel.say(words);
  }

  private onReply(reply: Reply<Shown>): Child {
    this.hasChoices = hasProblem(reply, "choose-outside-best-play");
    return this.hasChoices && muted("Finding the best play…");
  }
}
