/** The editor. Its colours, completions and diagnostics all come from the engine. */

import {
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { linter, lintGutter, lintKeymap, type Diagnostic } from "@codemirror/lint";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, type DecorationSet } from "@codemirror/view";
import { make, sentence } from "./dom";
import { Engine } from "./engine";
import { problemText } from "./problems";
import type { Problem, Script } from "./protocol";

const UNCOLOURED = new Set(["name", "operator", "bracket"]);

const setColours = StateEffect.define<DecorationSet>();
const recheck = StateEffect.define<null>();

const colours = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) =>
    change.effects.find((effect) => effect.is(setColours))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  private readonly view: EditorView;
  /** Apart from the engine that runs the script, so that a runaway leaves the editor working. */
  private readonly engine = new Engine();
  private isColouring = false;

  constructor(
    parent: HTMLElement,
    private readonly script: () => Script,
    private readonly onEdit: (text: string) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  /** Shows another script, with an undo history of its own. */
  show(text: string): void {
    const extensions = [
      lineNumbers(),
      history(),
      closeBrackets(),
      bracketMatching(),
      colours,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Script" }),
      EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
      keymap.of([
        // The page rolls on these keys, so they must not add a line.
        { key: "Mod-Enter", run: () => true },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      autocompletion({ override: [(context) => this.complete(context)], icons: false }),
      linter(() => this.check(), {
        delay: 300,
        needsRefresh: (update) =>
          update.transactions.some((change) => change.effects.some((it) => it.is(recheck))),
      }),
      lintGutter(),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        this.onEdit(update.state.doc.toString());
        void this.colour();
      }),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    void this.colour();
  }

  /** Checks the script again, after its library or its world changed. */
  recheck(): void {
    this.view.dispatch({ effects: recheck.of(null) });
  }

  reveal(problem: Problem): void {
    const [anchor, head] = this.range(problem);
    this.view.dispatch({ selection: { anchor, head }, scrollIntoView: true });
    this.view.focus();
  }

  private current(): Script {
    return { ...this.script(), text: this.view.state.doc.toString() };
  }

  private range(problem: Problem): [number, number] {
    const inside = (offset: number | null): number =>
      Math.min(offset ?? 0, this.view.state.doc.length);
    return [inside(problem.from), inside(problem.to)];
  }

  private async colour(): Promise<void> {
    if (this.isColouring) return;
    this.isColouring = true;
    const text = this.view.state.doc;
    const reply = await this.engine.ask("highlight", this.current());
    this.isColouring = false;
    if (text !== this.view.state.doc) return this.colour();
    if (!("ok" in reply)) return;
    const marks = reply.ok
      .filter(([from, to, kind]) => from < to && !UNCOLOURED.has(kind))
      .map(([from, to, kind]) => Decoration.mark({ class: `token-${kind}` }).range(from, to));
    this.view.dispatch({ effects: setColours.of(Decoration.set(marks)) });
  }

  private async check(): Promise<Diagnostic[]> {
    const reply = await this.engine.ask("check", this.current());
    const placed = ("ok" in reply ? reply.ok : []).filter((problem) => problem.from !== null);
    return placed.map((problem) => {
      const [from, to] = this.range(problem);
      const { severity, message } = problem;
      return { from, to, severity, message, renderMessage: () => problemText(problem) };
    });
  }

  private async complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\p{L}_."]$/u)) return null;
    const before = context.state.sliceDoc(0, context.pos);
    const reply = await this.engine.ask("complete", { ...this.current(), before });
    if (!("ok" in reply)) return null;
    const options = reply.ok.options.map(({ text, what, signature, doc }) => ({
      label: text,
      detail: what,
      info: () => make("div", "", make("pre", "", signature), make("p", "", ...sentence(doc))),
    }));
    return { from: reply.ok.from, options, filter: false };
  }
}
