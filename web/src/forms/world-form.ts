/** The form for a world: a tick for each entry that it offers. */

import type { Engine } from "../engine/engine";
import type { Catalog, Kind } from "../engine/protocol";
import type { Projects } from "../projects/projects";
import { Dialog } from "../ui/dialog";
import { button, fill, make, muted, named, spoken, textBox, tickBox } from "../ui/dom";
import { problemList } from "../ui/problems";
import { nameAndDoc } from "./entry-form";

interface Group {
  element: HTMLDetailsElement;
  filter: (word: string) => void;
}

/** The ticks change the kind's entries in place. */
function group({ name: kind, entries }: Kind): Group {
  const count = make("span", "muted");
  const recount = (): void => {
    count.textContent = `${entries.filter(({ offered }) => offered).length} of ${entries.length}`;
  };
  const ticks = entries
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map((entry) => {
      const box = tickBox(entry.offered, (offered) => {
        entry.offered = offered;
        recount();
      });
      return {
        entry,
        box,
        label: Object.assign(make("label", "", box, entry.name), { title: entry.doc }),
      };
    });
  const setAll = (offered: boolean) => (): void => {
    for (const { entry, box } of ticks.filter(({ label }) => !label.hidden))
      box.checked = entry.offered = offered;
    recount();
  };
  const buttons = [
    named(`Tick every ${kind}`, button("Tick all", setAll(true), "quiet")),
    named(`Tick no ${kind}`, button("Tick none", setAll(false), "quiet")),
  ];
  const head = make("summary", "", make("b", "", spoken(kind)), " ", count);
  const element = make(
    "details",
    "",
    head,
    ...buttons,
    make("div", "ticks", ...ticks.map(({ label }) => label)),
  );
  recount();
  const filter = (word: string): void => {
    for (const { entry, label } of ticks)
      label.hidden = !`${kind} ${entry.name}`.toLowerCase().includes(word);
    element.hidden = ticks.every(({ label }) => label.hidden);
    element.open = word !== "";
  };
  return { element, filter };
}

/** `catalog` has what the world offers now. `replaced` is its name and description, unless it is new. */
export function showWorldForm(
  projects: Projects,
  engine: Engine,
  catalog: Catalog,
  replaced: [name: string, doc: string] | undefined,
  onDone: (name: string) => void,
): void {
  const kinds = structuredClone(catalog.kinds.filter(({ entries }) => entries.length > 0));
  const [draft, faults] = [
    { name: replaced?.[0] ?? "", doc: replaced?.[1] ?? "" },
    make("div", ""),
  ];
  const confirm = async (): Promise<boolean> => {
    const offers = kinds.flatMap(({ name: kind, entries }) =>
      entries.map(({ name, offered }): [string, string, boolean] => [kind, name, offered]),
    );
    const change = { replaced: replaced?.[0] ?? null, draft: { ...draft, offers } };
    const reply = await engine.ask("writeWorld", { ...projects.bench(), world: "" }, change, {
      signal: dialog.closed,
    });
    if (!("ok" in reply)) {
      fill(faults, problemList(reply.problems));
      faults.scrollIntoView({ block: "nearest" });
      return false;
    }
    projects.write(projects.current.main, reply.ok);
    onDone(draft.name);
    return true;
  };
  const dialog = new Dialog(
    replaced ? `Edit ${replaced[0]}` : "New world",
    replaced ? "Save changes" : "Add to the script",
    confirm,
    "medium",
  );
  const groups = kinds.map(group);
  const search = textBox("", (typed) =>
    groups.forEach(({ filter }) => filter(typed.trim().toLowerCase())),
  );
  Object.assign(named("Find an entry", search), { type: "search", placeholder: "Find an entry…" });
  search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  dialog.show(
    faults,
    make("div", "fields", ...nameAndDoc(draft, () => fill(faults))),
    make("div", "heading", make("h3", "", "What it offers"), search),
    make("div", "", ...groups.map(({ element }) => element)),
    groups.length === 0 && muted("This script has no entries to offer yet."),
  );
}
