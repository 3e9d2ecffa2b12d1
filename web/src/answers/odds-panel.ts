/** A place on the page that answers a question about odds: exactly if it can, or else by sampling. */

import { hasProblem, type Engine } from "../engine/engine";
import type { Asked, Bench, Reply, Shown } from "../engine/protocol";
import { Sampling, type Progress } from "../engine/sampler";
import { slowly } from "../engine/stop";
import { stemOf } from "../projects/project";
import { button, columnsIn, fill, make, muted, type Child } from "../ui/dom";
import { problemList, type Reveal } from "../ui/problems";
import { oddsView } from "./odds-view";

export const NO_ROLL = "End the script with a roll, such as `3d6`, to see its odds.";
export const TOO_LARGE = ["odds-too-large", "out-of-memory"];

/** For plain odds, and for each of the many sets of odds in a curve or a ranking. */
const TRIALS = 100_000;
const TRIALS_EACH = 5000;

export interface Surroundings {
  engine: Engine;
  reveal: Reveal;
  /** The user has asked to sample in place of the exact odds. */
  onSample: () => void;
}

export function progressBar(done: number): HTMLElement {
  return Object.assign(make("progress", ""), { value: done, ariaLabel: "Progress" });
}

export class OddsPanel {
  constructor(
    readonly element: HTMLElement,
    private readonly around: Surroundings,
    /** May show something better than the problems or the odds, and says so by giving it. */
    private readonly onReply: (reply: Reply<Shown>) => Child = () => undefined,
  ) {}

  say(words: string, ...more: Child[]): void {
    fill(this.element, make("div", "status", muted(words), ...more));
  }

  offerSampling(words: string, ...more: Child[]): void {
    this.say(words, ...more, button("Sample instead", this.around.onSample));
  }

  /** With `trials`, the script runs so many times in one worker. */
  async ask(project: Bench, asked: Asked, signal: AbortSignal, trials?: number): Promise<void> {
    const bench = { ...project, width: columnsIn(this.element) };
    const [{ study, sampled }, pixels] = [asked, this.element.clientWidth];
    const total = study ? TRIALS_EACH : TRIALS;
    // Break-even and what matters decide for themselves where more trials are needed.
    const isShared = !study || ("curve" in study && study.curve.reach === null);
    if (sampled && isShared && trials === undefined) {
      this.say("Sampling…", progressBar(0));
      const show = (it: Progress): void => this.show(it.reply, bench, asked, sampleNote(it, total));
      return new Sampling(bench, asked, { trials: total, pixels, signal }, show).run();
    }
    const bar = make("progress", "");
    const onProgress = (done: number): unknown => (bar.value = done);
    const question = { asked, pixels, trials: trials ?? (sampled ? total : null) };
    const work = this.around.engine.ask("odds", bench, question, { signal, onProgress });
    const wait = sampled || asked.best ? this.say : this.offerSampling;
    this.show(
      await slowly(work, signal, () => wait.call(this, "Working out the odds…", bar)),
      bench,
      asked,
    );
  }

  private show(reply: Reply<Shown>, bench: Bench, asked: Asked, note?: HTMLElement): void {
    const [better, canSample] = [this.onReply(reply), !asked.sampled && !asked.best];
    if (better) {
      fill(this.element, better);
    } else if ("ok" in reply) {
      const aim = asked.best && muted(`With each choice made for the ${asked.best} result.`);
      fill(this.element, note, aim, oddsView(reply.ok, stemOf(bench.main)));
    } else if (hasProblem(reply, "no-value")) {
      this.say(NO_ROLL);
    } else if (canSample && hasProblem(reply, ...TOO_LARGE)) {
      this.offerSampling("There are too many outcomes to count them all.");
    } else if (canSample && hasProblem(reply, "stopped")) {
      this.offerSampling("Stopped at your request.");
    } else {
      fill(this.element, problemList(reply.problems, this.around.reveal));
    }
  }
}

function sampleNote({ trials, state }: Progress, total: number): HTMLElement {
  const [done, all] = [trials, total].map((count) => count.toLocaleString("en"));
  const words = {
    running: `Sampling: ${done} of ${all} rolls.`,
    finished: `An estimate from ${done} rolls.`,
    stopped: `Stopped. This is the estimate from ${done} rolls.`,
    tooVaried: `Ended after ${done} rolls, as few come up twice. Ask about one number, such as a sum.`,
  }[state];
  return make("div", "status", muted(words), state === "running" && progressBar(trials / total));
}
