/** The form for an entry of any kind, made from the kind's fields. */

import type { Catalog, EntryDraft, Field, Kind, Written } from "../engine/protocol";
import type { Projects } from "../projects/projects";
import { entriesOf } from "../projects/survey";
import { Dialog } from "../ui/dialog";
import { make, muted, named, picker, sentence, spoken, textBox, type Choice } from "../ui/dom";
import { Controls } from "./controls";
import { EntryPreview } from "./entry-preview";

/** How many of a kind's plain fields are in sight before "More fields" is opened. */
const MAIN_FIELDS = 16;
/** A default that is no formula. */
const FIXED = /^(-?[\d.]+|".*"|\[\]|\{\}|true|false|none|[A-Z]\w*)$/;

/** A labelled control with its help. A wide one takes the whole row. */
export function fieldRow(name: string, control: HTMLElement, doc = "", isWide = true): HTMLElement {
  const help = doc !== "" && make("p", "help", ...sentence(doc));
  return make(
    "div",
    isWide ? "field wide" : "field",
    make("span", "field-name", name),
    control,
    help,
  );
}

export function nameAndDoc(
  draft: { name: string; doc: string },
  onChange: () => void,
): HTMLElement[] {
  const doc = Object.assign(make("textarea", ""), { value: draft.doc, rows: 2 });
  const name = textBox(draft.name, () => {});
  for (const box of [name, doc]) {
    box.addEventListener("input", () => {
      [draft.name, draft.doc] = [name.value.trim(), doc.value];
      onChange();
    });
  }
  return [
    fieldRow("Name", named("Name", name)),
    fieldRow("Description", named("Description", doc)),
  ];
}

export class EntryForm {
  private readonly preview: EntryPreview;
  private readonly controls: Controls;
  private readonly dialog: Dialog;

  /** `replaced` names the entry of the open file that the draft is of, unless it is a new one. */
  constructor(
    projects: Projects,
    private readonly catalog: Catalog,
    private readonly kind: Kind,
    private readonly draft: EntryDraft,
    replaced: string | null,
    onDone: () => void,
  ) {
    const confirm = async (): Promise<boolean> => {
      const text = await this.preview.accepted();
      if (text === undefined) return false;
      projects.write(projects.current.main, text);
      onDone();
      return true;
    };
    const title = replaced === null ? `New ${spoken(kind.name).toLowerCase()}` : `Edit ${replaced}`;
    this.dialog = new Dialog(
      title,
      replaced === null ? "Add to the script" : "Save changes",
      confirm,
      "large",
    );
    this.preview = new EntryPreview(projects, catalog, kind, draft, replaced, this.dialog.closed);
    this.controls = new Controls(catalog);
  }

  show(): void {
    const { kind, draft, preview } = this;
    const isFixed = ({ shape, default: code }: Field): boolean =>
      shape.is !== "function" && FIXED.test(code ?? "none");
    const refers = ({ shape }: Field): boolean => JSON.stringify(shape).includes('"entry"');
    const plainFields = kind.fields
      .filter((it) => isFixed(it) && !refers(it))
      .slice(0, MAIN_FIELDS);
    const isMain = (field: Field): boolean =>
      field.required ||
      refers(field) ||
      plainFields.includes(field) ||
      draft.fields.some(([it]) => it === field.name);
    // A kind that is little but hooks, as a talent is, has nothing to hide behind them.
    const rest = kind.fields.length <= MAIN_FIELDS ? [] : kind.fields.filter((it) => !isMain(it));
    const rows = (fields: Field[]): HTMLElement[] => fields.map((field) => this.row(field));
    const more = make(
      "details",
      "wide",
      make("summary", "", "More fields"),
      make("div", "fields", ...rows(rest)),
    );
    const fields = make(
      "div",
      "fields",
      ...nameAndDoc(draft, () => preview.refresh()),
      ...rows(kind.fields.filter((field) => !rest.includes(field))),
      this.likeRow(),
      rest.length > 0 && more,
    );
    this.dialog.show(make("div", "columns", fields, preview.element));
    preview.refresh();
  }

  private likeRow(): HTMLElement {
    const names = entriesOf(this.catalog, this.kind.name).map(({ name }) => name);
    const choices = [...new Set([...names, this.draft.like ?? ""])].filter(Boolean).sort();
    const like = picker(
      [["", "(nothing)"], ...choices.map((it): Choice => [it, it])],
      this.draft.like ?? "",
      (name) => {
        this.draft.like = name || null;
        this.preview.refresh();
      },
    );
    return fieldRow(
      "Based on",
      named("Based on", like),
      "Whatever you leave empty is taken from this one.",
    );
  }

  private row(field: Field): HTMLElement {
    const [{ draft }, name] = [this, spoken(field.name)];
    if (draft.builtOn.includes(field.name))
      return fieldRow(name, muted("The script changes this with code."), "", false);
    const set = (value: Written | undefined): void => {
      const given = new Map(draft.fields);
      if (value) given.set(field.name, value);
      else given.delete(field.name);
      // New fields are written in the kind's order, whatever the order of typing.
      const place = ([name]: [string, Written]): number =>
        this.kind.fields.findIndex((it) => it.name === name);
      draft.fields = [...given].sort((a, b) => place(a) - place(b));
      this.preview.refresh();
    };
    const usual =
      field.default !== null && !FIXED.test(field.default)
        ? "worked out"
        : (field.default ?? "none");
    const blank = draft.like ? `as ${draft.like}` : field.required ? "" : usual;
    const value = draft.fields.findLast(([it]) => it === field.name)?.[1];
    const control = this.controls.of(field, name, value, blank, set);
    const isWide = ["DIV", "TEXTAREA"].includes(control.tagName);
    return fieldRow(field.required ? `${name} (needed)` : name, control, field.doc, isWide);
  }
}
