/** The Add menu, and opening each form with what it needs to know of the project. */

import { Engine } from "../engine/engine";
import type { Catalog, EntryDraft, Kind } from "../engine/protocol";
import type { FileTabs } from "../projects/file-tabs";
import { open } from "../projects/files";
import { attempt, chooseFiles } from "../projects/header";
import { textOf } from "../projects/project";
import type { Projects } from "../projects/projects";
import { entriesOf, measuresOf, type Survey } from "../projects/survey";
import { find, spoken } from "../ui/dom";
import { attachMenu, type Item } from "../ui/menu";
import { notify } from "../ui/notice";
import { inWords } from "../ui/problems";
import { EntryForm } from "./entry-form";
import { ImportForm } from "./import-form";
import { showWorldForm } from "./world-form";

declare const LIBRARIES: string[];

export class Forms {
  private readonly engine = new Engine();
  private readonly chooseScripts = chooseFiles(
    "more-files",
    (files) => void this.addScripts(files),
  );

  /** `onWeigh` shows the balance report. */
  constructor(
    private readonly projects: Projects,
    private readonly survey: Survey,
    private readonly files: FileTabs,
    private readonly onWeigh: () => void,
  ) {
    attachMenu(find("add"), () => this.menu());
  }

  async newEntry(kind: string, like: string | null = null): Promise<void> {
    await this.showEntry({ kind, name: "", like, doc: "", fields: [], builtOn: [] }, null);
  }

  async editEntry(file: string, kind: string, name: string): Promise<void> {
    this.projects.change({ main: file });
    const outline = (await this.survey.current()).outlines.find((it) => it.file === file);
    const found = outline?.entries.filter((it) => it.name === name) ?? [];
    // Behind an alias, the kind has another name in its own file.
    const draft = found.find((it) => it.kind === kind) ?? found[0];
    if (draft) await this.showEntry(structuredClone(draft), name);
  }

  async editWorld(file: string, name: string): Promise<void> {
    this.projects.change({ main: file });
    const outline = (await this.survey.current()).outlines.find((it) => it.file === file);
    await this.showWorld(outline?.worlds.find(([it]) => it === name));
  }

  async importSheet(file?: File): Promise<void> {
    const { catalog, outlines, project } = await this.survey.current();
    const uses = outlines.find((it) => it.file === project.main)?.uses ?? [];
    const all = [...new Set([project.library, ...uses])].filter(Boolean);
    new ImportForm(this.projects, this.files, "ok" in catalog ? catalog.ok : undefined, all).show(
      file,
    );
  }

  private async menu(): Promise<Item[]> {
    const { catalog } = await this.survey.current();
    const files = [
      { label: "New file…", run: () => this.files.addEmpty() },
      { label: "Scripts from this computer…", run: this.chooseScripts },
      { label: "A sheet or a table…", run: () => void this.importSheet() },
    ];
    if (!("ok" in catalog)) return [...files, "", "Mend the script's errors to add homebrew."];
    const { kinds } = catalog.ok;
    if (kinds.length === 0) {
      const use = (name: string): Item => ({
        label: `Use the ${name} library`,
        run: () => this.use(name),
      });
      return [...files, "", "For spells and the like, first:", ...LIBRARIES.map(use)];
    }
    // A kind that only lends its fields to others has no entries of its own.
    const isBase = ({ name, entries }: Kind): boolean =>
      entries.length === 0 && kinds.some((it) => it.name !== name && it.lineage.includes(name));
    const isLikely = (kind: Kind): boolean =>
      measuresOf(catalog.ok, kind) === `${kind.name}_measures` ||
      kind.name === "character" ||
      kind.entries.some(({ file }) => file !== null);
    const items = (isWanted: (kind: Kind) => boolean): Item[] =>
      kinds
        .filter((kind) => !isBase(kind) && isWanted(kind))
        .map(({ name }) => name)
        .sort()
        .map((name) => ({
          label: `New ${spoken(name).toLowerCase()}`,
          run: () => void this.newEntry(name),
        }));
    const world = { label: "New world", run: () => void this.showWorld(undefined) };
    const others = items((kind) => !isLikely(kind));
    return [...items(isLikely), world, "", ...files, ...(others.length > 0 ? ["", ...others] : [])];
  }

  private use(library: string): void {
    const { current } = this.projects;
    this.projects.write(current.main, `use ${library}\n${textOf(current)}`);
    find("add").click();
  }

  private addScripts(files: File[]): Promise<void> {
    return attempt(async () => {
      const [project, unused] = await open(files);
      this.files.add(project.files);
      if (unused.length > 0)
        notify(`These are not scripts, and were left out: ${unused.join(", ")}.`);
    });
  }

  /** What is on offer in one world, or with none, all that there is. */
  private async catalog(world: string): Promise<Catalog | undefined> {
    const reply =
      world === this.projects.current.world
        ? (await this.survey.current()).catalog
        : await this.engine.ask("catalog", { ...this.projects.bench(), world }, {});
    if ("ok" in reply) return reply.ok;
    notify(`The script has an error to mend first. ${inWords(reply.problems)}`);
    return undefined;
  }

  private async showEntry(draft: EntryDraft, replaced: string | null): Promise<void> {
    const catalog = await this.catalog(this.projects.current.world);
    const kind = catalog?.kinds.find(({ name }) => name === draft.kind);
    if (!catalog || !kind) return;
    const onDone = (): void => void this.announce(kind, draft.name);
    new EntryForm(this.projects, catalog, kind, draft, replaced, onDone).show();
  }

  /** Says where an entry went, and offers the likeliest next step. */
  private async announce(kind: Kind, name: string): Promise<void> {
    const { catalog, outlines, project } = await this.survey.current();
    const [{ main, world }, done] = [project, `${name} is in ${project.main}`];
    if (!("ok" in catalog)) return notify(`${done}.`);
    if (entriesOf(catalog.ok, kind.name).some((it) => it.name === name && !it.offered)) {
      const home = outlines.find(({ worlds }) => worlds.some(([it]) => it === world));
      const edit = (): void => void this.editWorld(home?.file ?? main, world);
      return notify(`${done}, but ${world} does not offer it.`, {
        action: home && ["Edit the world", edit],
      });
    }
    notify(`${done}. Browse lets you edit it.`, {
      action: measuresOf(catalog.ok, kind) ? ["Is it fair?", this.onWeigh] : undefined,
    });
  }

  private async showWorld(replaced: [name: string, doc: string] | undefined): Promise<void> {
    const catalog = await this.catalog(replaced?.[0] ?? "");
    if (!catalog) return;
    showWorldForm(this.projects, this.engine, catalog, replaced, (world) => {
      if (replaced && replaced[0] !== this.projects.current.world) return;
      this.projects.change({ world });
      notify(`${world} is the world in force. The World picker changes that.`);
    });
  }
}
