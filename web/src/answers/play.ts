/** The first tab: one roll of the script, and its odds beside any comparisons. */

import { hasProblem } from "../engine/engine";
import type { Measure, Problem, Refused, Reply, Shown } from "../engine/protocol";
import { slowly } from "../engine/stop";
import type { Projects } from "../projects/projects";
import { button, columnsIn, fill, find, make, muted, named, onSubmit, type Child } from "../ui/dom";
import { problemList, problemText } from "../ui/problems";
import { rollView } from "./dice";
import { NO_ROLL, OddsPanel, TOO_LARGE, type Surroundings } from "./odds-panel";

/** A script that is refused a single roll for one of these still has odds. */
const ONLY_ODDS = "given-outside-odds";
const ONLY_BEST = "choose-outside-best-play";

export class Play {
  private readonly odds: OddsPanel;
  /** The roll's value, if that is odds and so is left to the chart. */
  private withheld?: HTMLElement;

  constructor(
    private readonly projects: Projects,
    private readonly around: Surroundings,
    private readonly showBestPlay: () => void,
  ) {
    this.odds = new OddsPanel(find("odds"), around, (reply) => this.onOdds(reply));
    onSubmit("compare", (code) =>
      projects.change({ comparisons: [...new Set([...projects.current.comparisons, code])] }),
    );
    projects.listen((_, before) => {
      if (!before) for (const id of ["printed", "result", "odds"]) fill(find(id));
      this.list([]);
    });
  }

  async refresh(signal: AbortSignal, sampled: boolean): Promise<void> {
    const [bench, result] = [this.projects.bench(columnsIn(find("play"))), find("result")];
    const printed = make("pre", "");
    const onPrint = (text: string): void => {
      printed.append(`${text}\n`);
      if (!printed.isConnected) fill(find("printed"), printed);
    };
    const work = this.around.engine.ask("roll", bench, { sampled }, { signal, onPrint });
    const reply = await slowly(work, signal, () => {
      fill(find("printed"), printed.hasChildNodes() && printed);
      fill(result, muted("Running…"));
      if (sampled) this.odds.say("");
      else this.odds.offerSampling("If it is working out exact odds, a sample may be quicker.");
    });
    if (!printed.isConnected) fill(find("printed"));
    this.withheld = undefined;
    const measure = document.querySelector<HTMLInputElement>("#measure :checked")?.value as Measure;
    const asked = { measure, compare: this.projects.current.comparisons, sampled };
    const exactOdds = "ok" in reply ? reply.ok.exactOdds : null;
    find("odds-title").textContent = sampled || exactOdds === false ? "Sampled odds" : "Exact odds";
    if ("ok" in reply) {
      if (exactOdds !== null) this.withheld = rollView(reply.ok);
      fill(result, rollView(exactOdds === null ? reply.ok : { ...reply.ok, value: "" }));
      const isFixed = reply.ok.terms.length === 0 && exactOdds === null;
      if (isFixed && asked.compare.length === 0) {
        return this.odds.say(
          sampled ? "Each `odds` and `chance` above is from 10,000 rolls." : NO_ROLL,
        );
      }
    } else if (hasProblem(reply, ONLY_ODDS)) {
      fill(result, muted("A script that uses `given` has odds, but no single roll."));
    } else {
      return this.refuse(reply, sampled);
    }
    // One run of a script that samples by itself gives its odds.
    await this.odds.ask(bench, asked, signal, exactOdds === false ? 1 : undefined);
  }

  private refuse(reply: { problems: Problem[] }, sampled: boolean): void {
    if (hasProblem(reply, ONLY_BEST)) {
      fill(
        find("result"),
        muted("A script that uses `choose` has no single roll: a player decides."),
      );
      return this.odds.say(
        "Its odds depend on the choices.",
        button("Find the best play", this.showBestPlay),
      );
    }
    if (!sampled && hasProblem(reply, ...TOO_LARGE)) {
      fill(find("result"));
      return this.odds.offerSampling(
        "The odds in this script have too many outcomes to count them all.",
      );
    }
    fill(find("result"), problemList(reply.problems, this.around.reveal));
    this.odds.say("The odds will show once the script runs.");
  }

  private onOdds(reply: Reply<Shown>): Child {
    if (!("ok" in reply)) {
      if (this.withheld) fill(find("result"), this.withheld);
      return undefined;
    }
    this.list(reply.ok.refused);
    const isAlone = this.projects.current.comparisons.length === 0 && !this.withheld;
    return (
      isAlone &&
      reply.ok.variety === 1 &&
      muted(`The last line is the same in every roll. ${NO_ROLL}`)
    );
  }

  /** The comparisons and the options that are set, each of which can be taken away. */
  private list(refused: Refused): void {
    const { comparisons, options } = this.projects.current;
    const chip = (text: string, remove: () => void, why?: Problem): HTMLElement => {
      const cross = named(`Remove ${text}`, button("×", remove, "quiet"));
      const body = make("span", "chip", make("code", "", text), cross);
      return make("li", why ? "refused" : "", body, why && problemText(why));
    };
    const compared = comparisons.map((code) => {
      const remove = (): void =>
        this.projects.change({ comparisons: comparisons.filter((it) => it !== code) });
      return chip(code, remove, refused.find(([it]) => it === code)?.[1][0]);
    });
    const set = options.map(([name, code]) =>
      chip(`set ${name} = ${code}`, () =>
        this.projects.change({ options: options.filter(([it]) => it !== name) }),
      ),
    );
    fill(find("compared"), ...compared, ...set);
  }
}
