/** The searchable list of what the world offers. */

import { fillSelect, find, make, sentence } from "./dom";
import type { Entry } from "./protocol";

const MOST_SHOWN = 300;

type Catalog = { kind: string; entries: Entry[] }[];

export class Browser {
  private catalog: Catalog = [];
  private readonly search = find<HTMLInputElement>("search");
  private readonly kind = find<HTMLSelectElement>("kind");

  constructor(private readonly sheet: (kind: string, entry: string) => Promise<HTMLElement>) {
    this.search.addEventListener("input", () => this.list());
    this.kind.addEventListener("change", () => this.list());
  }

  show(catalog: Catalog): void {
    this.catalog = catalog.filter(({ entries }) => entries.length > 0);
    const kinds = this.catalog.map(({ kind }) => kind).sort();
    const chosen = kinds.includes(this.kind.value) ? this.kind.value : "";
    fillSelect(
      this.kind,
      [["", "All kinds"], ...kinds.map((it): [string, string] => [it, it])],
      chosen,
    );
    this.list();
  }

  private list(): void {
    const words = this.search.value.toLowerCase().split(/\s+/);
    // An entry is listed under each kind that it has, and the smallest says the most.
    const kinds = this.catalog.filter(({ kind }) => [kind, ""].includes(this.kind.value));
    const found = new Map<string, [string, Entry]>();
    for (const { kind, entries } of kinds.toSorted((a, b) => b.entries.length - a.entries.length)) {
      for (const entry of entries) found.set(`${entry.name}\n${entry.doc}`, [kind, entry]);
    }
    const fits = (text: string): boolean =>
      words.every((word) => text.toLowerCase().includes(word));
    const all = [...found.values()]
      .filter(([kind, { name, doc }]) => fits(`${kind} ${name} ${doc}`))
      .sort(([, a], [, b]) => +fits(b.name) - +fits(a.name) || a.name.localeCompare(b.name));
    const note =
      all.length > MOST_SHOWN
        ? `Search to find the other ${all.length - MOST_SHOWN}.`
        : all.length === 0 && "Nothing on offer fits. A library or another world may have more.";
    const rows = all.slice(0, MOST_SHOWN).map(([kind, entry]) => this.row(kind, entry));
    find("entries").replaceChildren(...rows, make("p", "muted", note));
  }

  private row(kind: string, { name, doc }: Entry): HTMLElement {
    const about = make("span", "muted about", ...sentence(doc));
    const summary = make("summary", "", make("b", "", name), make("span", "tag", kind), about);
    const row = make("details", "", summary);
    row.addEventListener(
      "toggle",
      async () => {
        row.append(await this.sheet(kind, name));
      },
      { once: true },
    );
    return row;
  }
}
