/** Keeps the answers beside the editor in step with the script. */

import { Browser } from "./browser";
import { rollView } from "./dice";
import { button, download, find, make, notify, onSubmit } from "./dom";
import { Engine } from "./engine";
import { stemOf } from "./format";
import { oddsView } from "./odds";
import { problemList } from "./problems";
import type { Context, Measure, Problem, Reply, Script } from "./protocol";
import { Tabs } from "./tabs";

/** Work that ends sooner than this, in milliseconds, needs no Stop button and no word. */
const PATIENCE = 400;
const NO_ROLL = "End the script with a roll, such as 3d6, to see its odds.";

export interface Bench {
  script: () => Script;
  reveal: (problem: Problem) => void;
  onWorlds: (names: string[]) => void;
}

export class Answers {
  /** Follows the script, and drops its work at every change. */
  private readonly live = new Engine(() => this.offerStop());
  /** Does what the user asks for by hand, which an edit does not cancel. */
  private readonly errands = new Engine(() => this.offerStop());
  private readonly tabs = new Tabs(() => void this.refresh());
  private readonly browser = new Browser((kind, entry) => this.sheet(kind, entry));
  private readonly seed = find<HTMLInputElement>("seed");
  private compared: string[] = [];
  private samples = false;
  /** Counts refreshes, so that the answer to an earlier one is dropped. */
  private turn = 0;
  private stopTimer?: number;

  constructor(private readonly bench: Bench) {
    this.seed.value = "7";
    this.seed.addEventListener("input", () => {
      this.seed.value = this.seed.value.replace(/\D/g, "").slice(0, 19);
      void this.refresh();
    });
    find("roll").addEventListener("click", () => this.roll());
    find("stop").addEventListener("click", () =>
      [this.live, this.errands].forEach((it) => it.stop()),
    );
    find("measure").addEventListener("change", () => void this.refresh());
    find("book").addEventListener("click", () => void this.book());
    onSubmit("compare", (code) => this.compare([...this.compared, code]));
    onSubmit("what-if", (code) => void this.whatIf(code));
  }

  /** Forgets what belonged to the script that was open before. */
  reset(): void {
    this.samples = false;
    for (const id of ["what-if-log", "printed", "result", "odds"]) find(id).replaceChildren();
    find("what-if-log").hidden = true;
    this.compare([]);
  }

  /** The script changed, so its exact odds get another try. */
  edited(): void {
    this.samples = false;
    void this.refresh();
  }

  roll(): void {
    this.seed.value = newSeed();
    if (this.tabs.current === "browse") return this.tabs.choose("play");
    void this.refresh();
  }

  private context(shownIn = this.tabs.current as string): Context {
    // A character of the page's fixed-width type is just under 8 pixels wide.
    const width = Math.max(36, Math.floor((find(shownIn).clientWidth - 48) / 8));
    return { ...this.bench.script(), seed: this.seed.value, width };
  }

  private async refresh(): Promise<void> {
    const turn = ++this.turn;
    this.live.stop();
    const isStale = (): boolean => turn !== this.turn;
    /** Never settles if a later refresh has begun. */
    const fresh: Fresh = async (reply) => {
      const settled = await reply;
      return isStale() ? new Promise(() => {}) : settled;
    };
    const context = this.context();
    const problems = await this[this.tabs.current](context, fresh);
    if (problems.some(({ code }) => code === "stopped")) return;
    const worlds = await fresh(this.live.ask("worlds", { ...context, world: "" }));
    if ("ok" in worlds) this.bench.onWorlds(worlds.ok.map(({ name }) => name));
  }

  private async play(context: Context, fresh: Fresh): Promise<Problem[]> {
    const printed = find("printed");
    let hasPrinted = false;
    const print = (text: string): void => {
      if (!hasPrinted) printed.replaceChildren();
      hasPrinted = true;
      printed.append(`${text}\n`);
    };
    const asked = this.live.ask("roll", context, print);
    const reply = await fresh(
      this.slowly(asked, () => [say("result", "Running…"), say("odds", "")]),
    );
    if (!hasPrinted) printed.replaceChildren();
    if (!("ok" in reply)) {
      if (reply.problems.some(({ code }) => code === "given-outside-odds")) {
        say("result", "A script that uses given has odds, but no single roll.");
        return this.odds(context, fresh);
      }
      say("odds", "The odds will show once the script runs.");
      return this.report("result", reply.problems);
    }
    const { value, dice, isOdds } = reply.ok;
    // A value that is itself odds is left to the chart, unless that fails.
    find("result").replaceChildren(rollView(isOdds ? "" : value, dice));
    if (dice.length === 0 && !isOdds && this.compared.length === 0) {
      say("odds", NO_ROLL);
      return [];
    }
    const problems = await this.odds(context, fresh);
    if (isOdds && problems.length > 0) find("result").replaceChildren(rollView(value, dice));
    return problems;
  }

  private async odds(context: Context, fresh: Fresh): Promise<Problem[]> {
    const measure = document.querySelector<HTMLInputElement>("#measure :checked")?.value as Measure;
    const pixels = find("odds").clientWidth;
    const question = { ...context, measure, pixels, compare: this.compared, sample: this.samples };
    const offer = (words: string): void => {
      const sample = (): void => {
        this.samples = true;
        void this.refresh();
      };
      say("odds", words);
      if (!this.samples) find("odds").append(button("Sample instead", sample));
    };
    find("odds-title").textContent = this.samples ? "Sampled odds" : "Exact odds";
    const asked = this.live.ask("odds", question);
    const reply = await fresh(this.slowly(asked, () => offer("Working out the odds…")));
    const problems = this.place("odds", reply, ({ series, chart }) =>
      oddsView(series, chart, context.name),
    );
    const codes = problems.map(({ code }) => code);
    if (codes.includes("no-value")) {
      say("odds", NO_ROLL);
    } else if (codes.includes("odds-too-large") || codes.includes("out-of-memory")) {
      offer("There are too many outcomes to count them all.");
    } else if (codes.includes("stopped")) {
      offer("Stopped at your request.");
    }
    return problems;
  }

  private async explain(context: Context, fresh: Fresh): Promise<Problem[]> {
    const reply = await fresh(this.live.ask("explain", context));
    return this.place("explain", reply, (text) => make("pre", "", text || "Nothing to explain."));
  }

  private async browse(context: Context, fresh: Fresh): Promise<Problem[]> {
    const reply = await fresh(this.live.ask("catalog", context));
    if (!("ok" in reply)) return this.report("entries", reply.problems);
    this.browser.show(reply.ok);
    return [];
  }

  /** Shows a reply in an element, and gives its problems. */
  private place<T>(id: string, reply: Reply<T>, view: (answer: T) => HTMLElement): Problem[] {
    if (!("ok" in reply)) return this.report(id, reply.problems);
    find(id).replaceChildren(view(reply.ok));
    return [];
  }

  private report(id: string, problems: Problem[]): Problem[] {
    find(id).replaceChildren(problemList(problems, this.bench.reveal));
    return problems;
  }

  /** Replaces an old answer only if the new one is slow to come, so that typing does not flicker. */
  private slowly<T>(work: Promise<T>, meanwhile: () => void): Promise<T> {
    const timer = setTimeout(meanwhile, PATIENCE);
    return work.finally(() => clearTimeout(timer));
  }

  private offerStop(): void {
    if (this.live.busy || this.errands.busy) {
      this.stopTimer ??= setTimeout(() => (find("stop").hidden = false), PATIENCE);
      return;
    }
    clearTimeout(this.stopTimer);
    this.stopTimer = undefined;
    find("stop").hidden = true;
  }

  private compare(compared: string[]): void {
    this.compared = [...new Set(compared)];
    const item = (code: string): HTMLElement => {
      const remove = (): void => this.compare(this.compared.filter((other) => other !== code));
      return make("li", "", make("code", "", code), button("Remove", remove, "quiet"));
    };
    find("compared").replaceChildren(...this.compared.map(item));
    void this.refresh();
  }

  private async whatIf(code: string): Promise<void> {
    const log = find("what-if-log");
    const answer = make("pre", "");
    const entry = make("div", "", make("code", "asked", code), answer);
    log.hidden = false;
    log.append(entry);
    const question = { ...this.context("editor"), code, seed: newSeed() };
    const reply = await this.errands.ask("whatIf", question, (text) => answer.append(`${text}\n`));
    if ("ok" in reply) answer.append(reply.ok);
    else entry.append(problemList(reply.problems, this.bench.reveal));
    log.scrollTop = log.scrollHeight;
  }

  private async sheet(kind: string, entry: string): Promise<HTMLElement> {
    const reply = await this.errands.ask("sheet", { ...this.context(), kind, entry });
    return "ok" in reply ? make("pre", "sheet", reply.ok) : problemList(reply.problems);
  }

  private async book(): Promise<void> {
    const context = this.context();
    const stem = stemOf(context.name);
    const reply = await this.errands.ask("book", { ...context, title: context.world || stem });
    if ("ok" in reply) download(`${stem}.html`, "text/html", reply.ok);
    else notify(`The book was not made. ${reply.problems.map((it) => it.message).join(" ")}`);
  }
}

type Fresh = <T>(reply: Promise<T>) => Promise<T>;

function say(id: string, words: string): void {
  find(id).replaceChildren(make("p", "muted", words));
}

function newSeed(): string {
  return String(Math.floor(Math.random() * 1_000_000));
}
