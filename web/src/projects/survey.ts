/** What the project declares, kept up to date for pickers, forms and sliders. Nothing runs for it. */

import { Engine } from "../engine/engine";
import type { Catalog, Entry, Kind, Outline, Reply } from "../engine/protocol";
import { latestOnly } from "../ui/dom";
import { isSame, type Project } from "./project";
import type { Projects } from "./projects";

/** In milliseconds: how long typing must pause, and how long fields may take to work out. */
const PAUSE = 300;
const PATIENCE = 20_000;

export interface Surveyed {
  /** The project as it was when it was read. */
  project: Project;
  outlines: Outline[];
  catalog: Reply<Catalog>;
}

function basis({ files, main, library, world, options }: Project): unknown {
  return [files, main, library, world, options];
}

export class Survey {
  private readonly engine = new Engine();
  private readonly listeners: ((surveyed: Surveyed) => void)[] = [];
  private waiting: ((surveyed: Surveyed) => void)[] = [];
  private fresh?: Surveyed;

  constructor(private readonly projects: Projects) {
    const refresh = latestOnly((signal) => this.read(signal));
    projects.listen((project, before) => {
      if (before && isSame(basis(before), basis(project))) return;
      this.fresh = undefined;
      refresh(before && before.files !== project.files ? PAUSE : 0);
    });
  }

  listen(listener: (surveyed: Surveyed) => void): void {
    this.listeners.push(listener);
  }

  /** Waits for the last change to be read. */
  current(): Promise<Surveyed> {
    return new Promise((take) => (this.fresh ? take(this.fresh) : this.waiting.push(take)));
  }

  private async read(signal: AbortSignal): Promise<void> {
    const project = this.projects.current;
    const bench = { ...this.projects.bench(), patience: PATIENCE };
    const outlines = await this.engine.ask("outlines", bench, {}, { signal });
    const catalog = await this.engine.ask("catalog", bench, {}, { signal });
    const fresh = { project, outlines: "ok" in outlines ? outlines.ok : [], catalog };
    this.fresh = fresh;
    for (const listener of [...this.listeners, ...this.waiting.splice(0)]) listener(fresh);
  }
}

/** The entries of a kind and of the kinds that are like it. */
export function entriesOf({ kinds }: Catalog, kind: string): Entry[] {
  return kinds.filter(({ lineage }) => lineage.includes(kind)).flatMap(({ entries }) => entries);
}

/** The option that holds the measures by which entries of a kind are compared, if there is one. */
export function measuresOf({ options }: Catalog, { lineage }: Kind): string | undefined {
  return lineage
    .map((kind) => `${kind}_measures`)
    .find((it) => options.some(({ name }) => name === it));
}
