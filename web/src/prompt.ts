/** The prompt under the editor. Its names, dice and history are kept with the project. */

import type { Answered, Reply, ScriptFile } from "./engine/protocol";
import { stoppableEngine } from "./engine/stop";
import { hasFights, nextRound, showFightForm } from "./forms/fight-form";
import { newSeed, NO_TALK, type Exchange, type Project, type Talk } from "./projects/project";
import type { Projects } from "./projects/projects";
import type { Survey } from "./projects/survey";
import { columnsIn, fill, find, make, sentence } from "./ui/dom";
import { notify } from "./ui/notice";
import { inWords } from "./ui/problems";

/** How many exchanges are kept, how many characters of each answer, and how many inputs can be undone. */
const MOST_EXCHANGES = 200;
const LONGEST_ANSWER = 8000;
const MOST_UNDONE = 20;

/** Tells whether the script or its seed has changed since the prompt took its names. */
function basisOf({ files, main, library, world, options, seed }: Project): string {
  let hash = 0;
  for (const letter of JSON.stringify([files, main, library, world, options, seed])) {
    hash = (Math.imul(hash, 31) + (letter.codePointAt(0) ?? 0)) | 0;
  }
  return String(hash);
}

function exchangeView({ asked, answer, failed }: Exchange): HTMLElement {
  const said = failed ? make("p", "complaint", ...sentence(answer)) : make("pre", "", answer);
  return make("div", "", make("pre", "asked", asked), answer !== "" && said);
}

export class Prompt {
  private readonly engine = stoppableEngine();
  private readonly box = find<HTMLTextAreaElement>("prompt");
  private readonly log = find("prompt-log");
  /** Each input waits for the one before, whose names it may need. */
  private queue: Promise<unknown> = Promise.resolve();
  /** How far back in the history the box is, and what it held before that. */
  private recalled = { back: 0, typed: "" };

  constructor(
    private readonly projects: Projects,
    survey: Survey,
  ) {
    this.box.form?.addEventListener("submit", (event) => {
      event.preventDefault();
      const line = this.box.value.trim();
      this.type("");
      this.recalled.back = 0;
      if (line) this.submit(line);
    });
    this.box.addEventListener("keydown", (event) => this.press(event));
    this.box.addEventListener("input", () => this.type(this.box.value));
    find("prompt-undo").addEventListener("click", () => this.submit(":undo"));
    find("prompt-clear").addEventListener("click", () => this.clear());
    find("prompt-round").addEventListener("click", () =>
      this.enqueue(() => this.answer(nextRound(projects.current.talk.log) ?? "")),
    );
    find("prompt-fight").addEventListener("click", async () => {
      const { catalog } = await survey.current();
      if ("ok" in catalog) showFightForm(catalog.ok, (lines) => this.submit(...lines));
      else notify(`The script has an error to mend first. ${inWords(catalog.problems)}`);
    });
    survey.listen(({ catalog }) => {
      if ("ok" in catalog) find("prompt-fight").hidden = !hasFights(catalog.ok);
    });
    projects.listen(
      (project, before) => before?.talk === project.talk || this.draw(project.talk.log),
    );
  }

  private type(text: string): void {
    if (this.box.value !== text) this.box.value = text;
    this.box.rows = Math.min(8, text.split("\n").length);
  }

  private press(event: KeyboardEvent): void {
    const { value, selectionStart, form } = this.box;
    const count = (marks: RegExp): number =>
      value.replace(/"(?:\\.|[^"\\])*"|'[^']*'|#.*/g, "").match(marks)?.length ?? 0;
    if (
      event.key === "Enter" &&
      !(event.shiftKey || event.ctrlKey || event.metaKey) &&
      !event.isComposing &&
      count(/[([{]/g) <= count(/[)\]}]/g)
    ) {
      event.preventDefault();
      return form?.requestSubmit();
    }
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const beyond = step === 1 ? value.slice(0, selectionStart) : value.slice(selectionStart);
    if (!step || beyond.includes("\n")) return;
    if (this.recalled.back === 0) this.recalled.typed = value;
    const history = [
      this.recalled.typed,
      ...this.projects.current.talk.log.map(({ asked }) => asked).reverse(),
    ];
    const line = history[this.recalled.back + step];
    if (line === undefined) return;
    event.preventDefault();
    this.recalled.back += step;
    this.type(line);
  }

  /** Each of several lines is taken only if the one before it worked. */
  private submit(...lines: string[]): void {
    const isGoing = (): boolean => !this.projects.current.talk.log.at(-1)?.failed;
    lines.forEach((line, at) => this.enqueue(() => (at === 0 || isGoing()) && this.answer(line)));
  }

  private enqueue(work: () => unknown): void {
    const { id } = this.projects;
    this.queue = this.queue.then(() => id === this.projects.id && work());
  }

  private async answer(line: string): Promise<void> {
    const [project, { id }] = [this.projects.latest(), this.projects];
    const [{ talk }, basis] = [project, basisOf(project)];
    const undoing = /^:undo(?:\s+0*([1-9]\d*))?$/.exec(line);
    if (undoing) return this.undo(talk, line, Number(undoing[1] ?? 1));
    const printed = make("pre", "");
    this.draw(talk.log, make("div", "", make("pre", "asked", line), printed));
    const onPrint = (text: string): void => printed.append(`${text}\n`);
    const input = { campaign: talk.campaign, reload: basis !== talk.basis, seed: newSeed(), line };
    const reply = await this.engine.ask("prompt", this.projects.bench(columnsIn(this.log)), input, {
      onPrint,
    });
    if (id === this.projects.id) this.keep(line, printed.textContent, reply, basis);
  }

  private keep(asked: string, printed: string, reply: Reply<Answered>, basis: string): void {
    const { talk } = this.projects.current;
    if (!("ok" in reply)) {
      const errors = reply.problems.filter(({ severity }) => severity === "error");
      const place = errors[0]?.place;
      const where = place ? `Line ${place.line} of ${place.file}: ` : "";
      return this.record(talk, { asked, answer: printed + where + inWords(errors), failed: true });
    }
    const { campaign, text, saved } = reply.ok;
    if (saved) this.save(saved);
    const earlier = [...talk.earlier, [talk.campaign, talk.basis] as [string, string]].slice(
      -MOST_UNDONE,
    );
    const answer = (printed + text).trimEnd();
    this.record(campaign === talk.campaign ? talk : { ...talk, campaign, basis, earlier }, {
      asked,
      answer,
      failed: false,
    });
  }

  private save(file: ScriptFile): void {
    const others = this.projects.current.files.filter(({ name }) => name !== file.name);
    this.projects.change({ files: [...others, file] });
  }

  /** The page does this itself, so that it reaches back to another day's inputs too. */
  private undo(talk: Talk, asked: string, count: number): void {
    const [earlier, left] = [talk.earlier.at(-count), talk.earlier.length];
    if (!earlier) {
      const answer = left ? `Only ${left} can be taken back.` : "There is nothing to take back.";
      return this.record(talk, { asked, answer, failed: true });
    }
    const [campaign, basis] = earlier;
    const answer = `Took back the last ${count === 1 ? "input" : `${count} inputs`}.`;
    this.record(
      { ...talk, campaign, basis, earlier: talk.earlier.slice(0, -count) },
      { asked, answer, failed: false },
    );
  }

  private record(talk: Talk, exchange: Exchange): void {
    if (exchange.answer.length > LONGEST_ANSWER) {
      exchange.answer = `${exchange.answer.slice(0, LONGEST_ANSWER)}\n… (the rest is not shown)`;
    }
    this.projects.change({
      talk: { ...talk, log: [...talk.log, exchange].slice(-MOST_EXCHANGES) },
    });
  }

  private clear(): void {
    const [{ talk }, { id }] = [this.projects.latest(), this.projects];
    this.projects.change({ talk: NO_TALK });
    const undo = (): unknown => id === this.projects.id && this.projects.change({ talk });
    notify("The prompt has forgotten its names and its history.", { action: ["Undo", undo] });
  }

  private draw(log: Exchange[], pending?: HTMLElement): void {
    fill(this.log, ...log.map(exchangeView), pending);
    for (const id of ["prompt-log", "prompt-undo", "prompt-clear"])
      find(id).hidden = !this.log.hasChildNodes();
    find("prompt-round").hidden = nextRound(log) === undefined;
    this.log.scrollTop = this.log.scrollHeight;
  }
}
