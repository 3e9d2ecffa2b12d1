/** Sampling on several workers. Whichever does which trials, a seed gives the command's counts. */

import { Engine, hasProblem } from "./engine";
import type { Asked, Bench, Refused, Reply, Shown } from "./protocol";
import { stoppableEngine } from "./stop";

/** A part starts at a multiple of this many trials. */
const STEP = 32;
const LARGEST_PART = 256 * STEP;
/** A part that takes less than this many milliseconds is followed by a larger one. */
const QUICK = 200;
/** With more different outcomes than this, more trials show nothing new. Numbers go into ranges. */
const MOST_VARIETY = { numbers: 20_000, others: 2000 };

const WORKERS = Math.min(8, Math.max(2, navigator.hardwareConcurrency));
const crew = Array.from({ length: WORKERS }, stoppableEngine);
/** Apart from the crew, so that what was sampled can be shown after Stop. */
const counter = new Engine();

export interface Progress {
  reply: Reply<Shown>;
  trials: number;
  state: "running" | "finished" | "stopped" | "tooVaried";
}

export class Sampling {
  private claimed = 0;
  private done = 0;
  private parts: string[] = [];
  private refused: Refused = [];
  private state: Progress["state"] = "running";
  /** The estimate on show is the last, though parts may still come in. */
  private isSettled = false;
  private failure?: Reply<never>;
  private estimating?: Promise<void>;

  constructor(
    private readonly bench: Bench,
    private asked: Asked,
    private readonly job: { trials: number; pixels: number; signal: AbortSignal },
    private readonly onProgress: (progress: Progress) => void,
  ) {}

  async run(): Promise<void> {
    // The first part finds the comparisons that fail, which the others then leave out.
    await this.take(crew[0] as Engine, STEP);
    await Promise.all(crew.map((engine) => this.work(engine)));
    await this.estimating;
    if (this.isSettled) return;
    if (this.state === "running") this.state = "finished";
    if (this.failure) this.onProgress({ reply: this.failure, trials: 0, state: this.state });
    else await this.estimate();
  }

  private async work(engine: Engine): Promise<void> {
    for (let size = STEP; this.state === "running" && this.claimed < this.job.trials;) {
      this.estimating ??= this.estimate().finally(() => (this.estimating = undefined));
      const began = performance.now();
      await this.take(engine, size);
      if (performance.now() - began < QUICK) size = Math.min(4 * size, LARGEST_PART);
    }
  }

  private async take(engine: Engine, size: number): Promise<void> {
    const [from, to] = [this.claimed, Math.min(this.claimed + size, this.job.trials)];
    this.claimed = to;
    const { asked, job } = this;
    const reply = await engine.ask(
      "sample",
      this.bench,
      { asked, from, to },
      { signal: job.signal },
    );
    if (!("ok" in reply)) {
      this.state = hasProblem(reply, "stopped") ? "stopped" : "finished";
      if (this.state === "finished" || this.done === 0) this.failure ??= reply;
      return;
    }
    const [part, refused] = reply.ok;
    if (from === 0) {
      this.refused = refused;
      const compare = asked.compare?.filter((code) => !refused.some(([it]) => it === code));
      this.asked = { ...asked, compare };
    } else if (refused[0]) {
      // Its counts no longer line up with those of the other parts.
      [this.state, this.failure] = ["finished", { problems: refused[0][1] }];
      return;
    }
    this.parts.push(part);
    this.done += to - from;
  }

  private async estimate(): Promise<void> {
    const [parts, trials, { pixels, signal }] = [[...this.parts], this.done, this.job];
    const isLast = this.state !== "running";
    const question = { asked: this.asked, pixels, parts };
    const reply = await counter.ask("estimate", this.bench, question, { signal });
    if (!("ok" in reply)) {
      // A rare outcome may be all that is missing, so only the last word counts.
      const canMend = hasProblem(reply, "nothing-given", "no-value");
      if (isLast) this.onProgress({ reply, trials, state: this.state });
      else if (!canMend) [this.state, this.failure] = ["finished", reply];
      return;
    }
    const [all, shown] = reply.ok;
    this.parts.splice(0, parts.length, all);
    const most =
      shown.tables.length > 0 || this.asked.study ? MOST_VARIETY.numbers : MOST_VARIETY.others;
    if (shown.variety > most && this.state === "running") {
      [this.state, this.isSettled] = ["tooVaried", true];
    }
    const state = isLast || this.isSettled ? this.state : "running";
    this.onProgress({ reply: { ok: { ...shown, refused: this.refused } }, trials, state });
  }
}
