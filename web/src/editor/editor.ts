/** The editor. Its colours, completions and diagnostics all come from the engine. */

import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { linter, lintGutter, lintKeymap, type Diagnostic } from "@codemirror/lint";
import { EditorState, StateEffect, StateField, type ChangeSpec } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, type DecorationSet } from "@codemirror/view";
import { Engine } from "../engine/engine";
import type { Bench, Place } from "../engine/protocol";
import { textOf, type Project } from "../projects/project";
import type { Projects } from "../projects/projects";
import { make, sentence } from "../ui/dom";
import { problemText } from "../ui/problems";
import { indenting } from "./indent";

const UNCOLOURED = new Set(["name", "operator", "bracket"]);
/** How long the editor's own questions may run a script's fields, in milliseconds. */
const PATIENCE = 3000;

const setColours = StateEffect.define<DecorationSet>();
const recheck = StateEffect.define<null>();

const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) =>
    change.effects.find((effect) => effect.is(setColours))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** The one change that turns a text into another, and leaves the cursor alone if it can. */
function difference(old: string, text: string): ChangeSpec {
  const most = Math.min(old.length, text.length);
  let [from, tail] = [0, 0];
  while (from < most && old[from] === text[from]) from++;
  while (from + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

export class Editor {
  private readonly view: EditorView;
  /** Apart from the engine that runs the script, so that a runaway leaves the editor working. */
  private readonly engine = new Engine();
  /** The other files of the project, each with an undo history of its own. */
  private readonly states = new Map<string, EditorState>();
  private isColouring = false;

  constructor(
    parent: HTMLElement,
    private readonly projects: Projects,
  ) {
    this.view = new EditorView({ parent });
    projects.listen((project, before) => this.follow(project, before));
  }

  reveal({ file, from, to }: Place): void {
    if (this.projects.current.files.some(({ name }) => name === file)) {
      this.projects.change({ main: file });
    }
    const [anchor, head] = [this.inside(from), this.inside(to)];
    this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.view.focus();
  }

  private follow(project: Project, before?: Project): void {
    const text = textOf(project);
    if (before?.main !== project.main) {
      if (before) this.states.set(before.main, this.view.state);
      else this.states.clear();
      this.view.setState(this.states.get(project.main) ?? this.newState(text));
      void this.colour();
    }
    const shown = this.view.state.doc.toString();
    const changes = shown === text ? undefined : difference(shown, text);
    const settings = (it?: Project): string => `${it?.main} ${it?.library} ${it?.world}`;
    if (changes || settings(before) !== settings(project)) {
      this.view.dispatch({ changes, effects: recheck.of(null) });
    }
  }

  private newState(doc: string): EditorState {
    const extensions = [
      lineNumbers(),
      history(),
      indenting,
      bracketMatching(),
      colours,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
      keymap.of([
        // The page rolls on these keys, so they must not add a line.
        { key: "Mod-Enter", run: () => true },
        { key: "Tab", run: acceptCompletion },
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      // Nothing is chosen until an arrow key says so, or Enter could never end a line.
      autocompletion({ override: [(it) => this.complete(it)], icons: false, selectOnOpen: false }),
      linter(() => this.check(), {
        delay: 300,
        needsRefresh: (update) =>
          update.transactions.some((change) => change.effects.some((it) => it.is(recheck))),
      }),
      lintGutter(),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        const [project, text] = [this.projects.current, update.state.doc.toString()];
        if (text !== textOf(project)) this.projects.write(project.main, text);
        void this.colour();
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  private bench(): Bench {
    return { ...this.projects.bench(), patience: PATIENCE };
  }

  private inside(offset: number): number {
    return Math.min(offset, this.view.state.doc.length);
  }

  private async colour(): Promise<void> {
    if (this.isColouring) return;
    this.isColouring = true;
    const text = this.view.state.doc;
    const bench = this.bench();
    const files = [{ name: bench.main, text: text.toString() }];
    const reply = await this.engine.ask("highlight", { ...bench, files }, {});
    this.isColouring = false;
    if (text !== this.view.state.doc) return this.colour();
    if (!("ok" in reply)) return;
    const marks = reply.ok
      .filter(([from, to, kind]) => from < to && !UNCOLOURED.has(kind))
      .map(([from, to, kind]) => Decoration.mark({ class: `token-${kind}` }).range(from, to));
    this.view.dispatch({ effects: setColours.of(Decoration.set(marks)) });
  }

  private async check(): Promise<Diagnostic[]> {
    const bench = this.bench();
    const reply = await this.engine.ask("check", bench, {});
    return ("ok" in reply ? reply.ok : []).flatMap((problem) => {
      const { place, severity, message, code } = problem;
      if (place?.file !== bench.main || code === "timeout") return [];
      const [from, to] = [this.inside(place.from), this.inside(place.to)];
      return { from, to, severity, message, renderMessage: () => problemText(problem) };
    });
  }

  private async complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\p{L}_."]$/u)) return null;
    const before = context.state.sliceDoc(0, context.pos);
    const stale = new AbortController();
    context.addEventListener("abort", () => stale.abort(), { onDocChange: true });
    const reply = await this.engine.ask(
      "complete",
      this.bench(),
      { before },
      { signal: stale.signal },
    );
    if (!("ok" in reply)) return null;
    const quote = /["']/.exec(before.charAt(reply.ok.from - 1))?.[0] ?? "";
    const isClosed = context.state.sliceDoc(context.pos, context.pos + 1) === quote;
    const options = reply.ok.options.map(({ text, what, signature, doc }) => ({
      label: text,
      apply: isClosed ? text : text + quote,
      detail: what,
      info: () => make("div", "", make("pre", "", signature), make("p", "", ...sentence(doc))),
    }));
    return { from: reply.ok.from, options, filter: false };
  }
}
