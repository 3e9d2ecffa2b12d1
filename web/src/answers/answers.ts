/** Keeps the answers beside the editor in step with the project. */

import { slowly, stopAll, stoppableEngine } from "../engine/stop";
import type { Forms } from "../forms/forms";
import { isSame, newSeed, type Project } from "../projects/project";
import type { Projects } from "../projects/projects";
import type { Survey } from "../projects/survey";
import { columnsIn, fill, find, latestOnly, make, muted } from "../ui/dom";
import { problemList, type Reveal } from "../ui/problems";
import { Tabs } from "../ui/tabs";
import { Browser } from "./browser";
import type { Surroundings } from "./odds-panel";
import { Play } from "./play";
import { WhatIf, type Question } from "./what-if";

/** How long typing must pause, in milliseconds, before the script runs again. A slider waits less. */
const TYPING_PAUSE = 250;
const SLIDING_PAUSE = 15;

function rules({ files, main, library, world, options }: Project): unknown {
  return [files, main, library, world, options];
}

export class Answers {
  private readonly refresh = latestOnly((signal) => this.answer(signal));
  private readonly tabs = new Tabs(() => this.refresh());
  private readonly around: Surroundings;
  private readonly play: Play;
  private readonly whatIf: WhatIf;
  private isSampled = false;

  constructor(
    private readonly projects: Projects,
    survey: Survey,
    forms: Forms,
    reveal: Reveal,
  ) {
    const onSample = (): void => {
      this.isSampled = true;
      this.refresh();
    };
    this.around = { engine: stoppableEngine(), reveal, onSample };
    this.play = new Play(projects, this.around, () => this.ask("best"));
    this.whatIf = new WhatIf(projects, survey, this.around, () => this.refresh(SLIDING_PAUSE));
    new Browser(projects, survey, forms, reveal);
    find("roll").addEventListener("click", () => this.roll());
    find("stop").addEventListener("click", stopAll);
    find("measure").addEventListener("change", () => this.refresh());
    projects.listen((project, before) => this.follow(project, before));
  }

  roll(): void {
    if (this.tabs.current !== "explain") this.tabs.choose("play");
    this.projects.change({ seed: newSeed() });
  }

  /** Goes to one of the questions of the What if tab. */
  ask(question: Question, kind?: string): void {
    this.tabs.choose("what-if");
    this.whatIf.choose(question, kind);
    find("what-if").scrollIntoView({ block: "nearest" });
  }

  private follow(project: Project, before?: Project): void {
    if (!before || before.main !== project.main) fill(find("explain"));
    if (before && isSame(rules(before), rules(project))) {
      if (before.seed !== project.seed || !isSame(before.comparisons, project.comparisons))
        this.refresh();
      return;
    }
    // A changed script gets another try at exact odds, unless only a slider has moved.
    const isSliding = before !== undefined && find("sliders").contains(document.activeElement);
    this.isSampled &&= isSliding;
    const isTyping = before?.main === project.main && before.files !== project.files;
    this.refresh(isSliding ? SLIDING_PAUSE : isTyping ? TYPING_PAUSE : 0);
  }

  private async answer(signal: AbortSignal): Promise<void> {
    if (this.tabs.current === "play") await this.play.refresh(signal, this.isSampled);
    if (this.tabs.current === "what-if") await this.whatIf.refresh(signal, this.isSampled);
    if (this.tabs.current === "explain") await this.explain(signal);
  }

  private async explain(signal: AbortSignal): Promise<void> {
    const [panel, { engine, reveal }] = [find("explain"), this.around];
    const work = engine.ask("explain", this.projects.bench(columnsIn(panel)), {}, { signal });
    const reply = await slowly(work, signal, () => fill(panel, muted("Running…")));
    if ("ok" in reply) fill(panel, make("pre", "", reply.ok || "Nothing to explain."));
    else fill(panel, problemList(reply.problems, reveal));
  }
}
