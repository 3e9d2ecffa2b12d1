/** The searchable list of what the world offers. */

import type { Entry, Kind } from "../engine/protocol";
import { stoppableEngine } from "../engine/stop";
import type { Forms } from "../forms/forms";
import type { Projects } from "../projects/projects";
import type { Survey, Surveyed } from "../projects/survey";
import {
  button,
  columnsIn,
  fill,
  fillSelect,
  find,
  make,
  muted,
  sentence,
  type Choice,
} from "../ui/dom";
import { problemList, type Reveal } from "../ui/problems";

const MOST_SHOWN = 300;
/** No kind can have this name. */
const HOMEBREW = "*";

export class Browser {
  private kinds: Kind[] = [];
  private worlds: Entry[] = [];
  private readonly engine = stoppableEngine();
  private readonly search = find<HTMLInputElement>("search");
  private readonly kind = find<HTMLSelectElement>("kind");

  constructor(
    private readonly projects: Projects,
    survey: Survey,
    private readonly forms: Forms,
    private readonly reveal: Reveal,
  ) {
    this.search.addEventListener("input", () => this.list());
    this.kind.addEventListener("change", () => this.list());
    projects.listen((project, before) => {
      if (before?.main !== project.main) fill(find("entries"), muted("Reading the script…"));
    });
    survey.listen((surveyed) => this.show(surveyed));
  }

  private show({ catalog, outlines }: Surveyed): void {
    this.kinds = "ok" in catalog ? catalog.ok.kinds : [];
    this.worlds = outlines.flatMap(({ file, worlds }) =>
      worlds.map(([name, doc]) => ({ name, doc, file, offered: true })),
    );
    if (!("ok" in catalog))
      return fill(find("entries"), problemList(catalog.problems, this.reveal));
    const filled = this.kinds.filter(({ entries }) => entries.length > 0);
    const names = [...new Set(filled.flatMap(({ lineage }) => lineage))].sort();
    const choices: Choice[] = [
      ["", "All kinds"],
      [HOMEBREW, "Your homebrew"],
      ...names.map((it): Choice => [it, it]),
    ];
    fillSelect(
      this.kind,
      choices,
      choices.some(([it]) => it === this.kind.value) ? this.kind.value : "",
    );
    this.list();
  }

  private list(): void {
    const [words, wanted] = [this.search.value.toLowerCase().split(/\s+/), this.kind.value];
    const fits = (text: string): boolean =>
      words.every((word) => text.toLowerCase().includes(word));
    const worlds = { name: "world", lineage: [] as string[], entries: this.worlds };
    const all = [...this.kinds, worlds]
      .filter(({ lineage }) => ["", HOMEBREW, ...lineage].includes(wanted))
      .flatMap(({ name: kind, entries }) => entries.map((entry) => ({ kind, ...entry })))
      .filter(({ offered, file }) => file !== null || (offered && wanted !== HOMEBREW))
      .filter(({ kind, name, doc }) => fits(`${kind} ${name} ${doc}`))
      .sort(
        (a, b) =>
          +fits(b.name) - +fits(a.name) || +!a.file - +!b.file || a.name.localeCompare(b.name),
      );
    const note =
      all.length > MOST_SHOWN
        ? `Search to find the other ${all.length - MOST_SHOWN}.`
        : all.length === 0 && "Nothing on offer fits. A library or another world may have more.";
    fill(
      find("entries"),
      ...all.slice(0, MOST_SHOWN).map((it) => this.row(it.kind, it)),
      note && muted(note),
    );
  }

  private row(kind: string, { name, doc, file, offered }: Entry): HTMLElement {
    const about = make(
      "span",
      "muted about",
      ...sentence(offered ? doc : "Not on offer in this world."),
    );
    const tags = [make("span", "tag", kind), file !== null && make("span", "tag yours", "yours")];
    const row = make("details", "", make("summary", "", make("b", "", name), ...tags, about));
    const open = async (): Promise<void> => {
      const isWorld = kind === "world";
      const action =
        file === null
          ? button("Make one like it", () => void this.forms.newEntry(kind, name))
          : button(
              "Edit",
              () =>
                void (isWorld
                  ? this.forms.editWorld(file, name)
                  : this.forms.editEntry(file, kind, name)),
            );
      row.append(make("div", "actions", action));
      if (isWorld || !offered) return;
      const reply = await this.engine.ask("sheet", this.projects.bench(columnsIn(row)), {
        kind,
        entry: name,
      });
      row.append("ok" in reply ? make("pre", "sheet", reply.ok.text) : problemList(reply.problems));
    };
    row.addEventListener("toggle", () => void open(), { once: true });
    return row;
  }
}
