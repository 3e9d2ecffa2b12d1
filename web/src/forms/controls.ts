/** The control for one field of an entry, chosen by the field's type. */

import type { Catalog, Field, Shape, Written } from "../engine/protocol";
import { entriesOf } from "../projects/survey";
import { button, fill, make, named, picker, textBox, type Choice } from "../ui/dom";

/** No value leaves the field to its default. */
type Value = Written | undefined;
type Setter = (value: Value) => void;

/** The rulebook's word for a list of six results, one for each effect. */
const LGAITE = /lgaite$/;
const EFFECTS = ["Little", "Good", "Average", "Intense", "Terrific", "Excellent"];
const EXAMPLES: Partial<Record<Shape["is"], string>> = {
  roll: "a number, or dice such as 2d4",
  formula: "such as KIDS5",
  function: "fn(…) => …",
};

/** A value as a script spells it. A box of code is the last resort for one that no control can hold. */
export function codeOf(value: Written): string {
  if ("code" in value) return value.code;
  if ("text" in value) return `"${value.text.replace(/["\\{]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  if ("list" in value) return `[${value.list.map(codeOf).join(", ")}]`;
  const fields = value.record.map(([text, item]) => `${codeOf({ text })}: ${codeOf(item)}`);
  return `{ ${fields.join(", ")} }`;
}

function plain(value: Value): string {
  return value === undefined ? "" : "text" in value ? value.text : codeOf(value);
}

function codeBox(value: Value, set: Setter, isLong: boolean, placeholder: string): HTMLElement {
  const code = value ? codeOf(value) : "";
  const hear = (typed: string): void => set(typed.trim() ? { code: typed } : undefined);
  if (!isLong && !code.includes("\n"))
    return Object.assign(textBox(code, hear, "code"), { placeholder });
  const area = Object.assign(make("textarea", "code"), {
    value: code,
    placeholder,
    spellcheck: false,
  });
  area.rows = Math.min(10, code.split("\n").length + 1);
  area.addEventListener("input", () => hear(area.value));
  return area;
}

function sixBoxes(name: string, items: Written[], set: Setter): HTMLElement {
  const cells: Value[] = EFFECTS.map((_, at) => items[at]);
  const boxes = EFFECTS.map((effect, at) => {
    const hear = (typed: string): void => {
      const isCode =
        /^[-+\d.,d%\s]+$/.test(typed) ||
        (items[at] && "code" in items[at] && /^[A-Z]\w*$/.test(typed));
      cells[at] = typed.trim() === "" ? undefined : isCode ? { code: typed } : { text: typed };
      const list = cells.filter((cell) => cell !== undefined);
      set(list.length > 0 ? { list } : undefined);
    };
    return make("label", "", effect, named(`${name} ${effect}`, textBox(plain(items[at]), hear)));
  });
  return make("div", "six", ...boxes);
}

export class Controls {
  constructor(private readonly catalog: Catalog) {}

  /** `blank` is what an empty control says, such as the default. */
  of(field: Field, name: string, value: Value, blank: string, set: Setter): HTMLElement {
    if (LGAITE.test(field.name) && (!value || ("list" in value && value.list.length === 6))) {
      return sixBoxes(name, value?.list ?? [], set);
    }
    return this.control(field.shape, name, value, blank, set);
  }

  private control(
    shape: Shape,
    name: string,
    value: Value,
    blank: string,
    set: Setter,
  ): HTMLElement {
    const fitting =
      shape.is === "list"
        ? this.list(shape.item, name, value, set)
        : shape.is === "record"
          ? this.record(shape, name, value, set)
          : this.single(shape, value, blank, set);
    const hint = EXAMPLES[shape.is];
    const placeholder = [blank, hint].filter(Boolean).join(blank && hint ? " · " : "");
    const control = fitting ?? codeBox(value, set, shape.is === "function", placeholder);
    return control.tagName === "DIV" ? control : named(name, control);
  }

  /** What there is to pick from, if the type allows only so many values. */
  private choices(shape: Shape): Written[] | undefined {
    if (shape.is === "bool") return [{ code: "true" }, { code: "false" }];
    if (shape.is === "member") return shape.of.map((code) => ({ code }));
    if (shape.is !== "entry") return undefined;
    const names = entriesOf(this.catalog, shape.kind).map(({ name }) => name);
    return names.sort((a, b) => a.localeCompare(b)).map((text) => ({ text }));
  }

  private pick(choices: Written[], value: Value, blank: string, set: Setter): HTMLElement {
    const all =
      value && !choices.some((it) => plain(it) === plain(value)) ? [value, ...choices] : choices;
    const words = (code: string): string => ({ true: "Yes", false: "No" })[code] ?? code;
    const options = all.map((it): Choice => [plain(it), words(plain(it))]);
    return picker([["", words(blank)], ...options], plain(value), (chosen) =>
      set(all.find((it) => plain(it) === chosen)),
    );
  }

  private single(shape: Shape, value: Value, blank: string, set: Setter): HTMLElement | undefined {
    const choices = this.choices(shape);
    if (choices) return this.pick(choices, value, blank ? `(${blank})` : "Choose…", set);
    if (shape.is !== "text" || (value && (!("text" in value) || value.text.includes("\n"))))
      return undefined;
    const box = textBox(plain(value), (text) => set(text ? { text } : undefined));
    return Object.assign(box, { placeholder: blank.replace(/^"(.*)"$/, "$1") });
  }

  private list(item: Shape, name: string, value: Value, set: Setter): HTMLElement | undefined {
    if (value && !("list" in value)) return undefined;
    const [items, choices] = [[...(value?.list ?? [])], this.choices(item)];
    const give = (list: Written[]): void => set(list.length > 0 ? { list } : undefined);
    if (choices) {
      return this.several(
        name,
        choices,
        items,
        plain,
        (it) => it,
        () => give(items),
        () => false,
      );
    }
    if (item.is !== "text" || items.some((it) => !("text" in it) || it.text.includes(",")))
      return undefined;
    const words = (typed: string): Written[] =>
      typed.split(",").flatMap((word) => (word.trim() ? { text: word.trim() } : []));
    const box = textBox(items.map(plain).join(", "), (typed) => give(words(typed)));
    return Object.assign(box, { placeholder: "words, with commas between" });
  }

  private record(
    shape: { key: Shape; item: Shape },
    name: string,
    value: Value,
    set: Setter,
  ): HTMLElement | undefined {
    const keys = shape.key.is === "entry" && shape.item.is === "number" && this.choices(shape.key);
    if (!keys || (value && !("record" in value))) return undefined;
    const pairs = (value?.record ?? []).map((pair): [string, Written] => [...pair]);
    const give = (): void => set(pairs.length > 0 ? { record: pairs } : undefined);
    const amount = (pair: [string, Written]): HTMLElement => {
      const hear = (typed: Value): void => {
        pair[1] = typed ?? { code: "0" };
        give();
      };
      return named(pair[0], codeBox(pair[1], hear, false, "0"));
    };
    return this.several(
      name,
      keys,
      pairs,
      ([key]) => key,
      (key): [string, Written] => [plain(key), { code: "1" }],
      give,
      amount,
    );
  }

  /** Chips for the `items`, which it changes in place, and a picker that adds another. */
  private several<T>(
    name: string,
    choices: Written[],
    items: T[],
    labelOf: (item: T) => string,
    itemOf: (choice: Written) => T,
    onChange: () => void,
    extra: (item: T) => HTMLElement | false,
  ): HTMLElement {
    const element = make("div", "chips");
    const change = (work: () => unknown): void => {
      work();
      onChange();
      draw();
      element.querySelector("select")?.focus();
    };
    const draw = (): void => {
      const chips = items.map((item, at) => {
        const remove = button("×", () => change(() => items.splice(at, 1)), "quiet");
        return make(
          "span",
          "chip",
          labelOf(item),
          extra(item),
          named(`Remove ${labelOf(item)}`, remove),
        );
      });
      const left = choices.filter((it) => !items.some((item) => labelOf(item) === plain(it)));
      const add = this.pick(
        left,
        undefined,
        "Add…",
        (it) => it && change(() => items.push(itemOf(it))),
      );
      fill(element, ...chips, named(name, add));
    };
    draw();
    return element;
  }
}
