/** The buttons that make, choose, open, save, share and delete projects. */

import { find, spoken } from "../ui/dom";
import { askName } from "../ui/dialog";
import { attachMenu, type Item } from "../ui/menu";
import { notify, withdrawLink } from "../ui/notice";
import { EXAMPLES } from "./examples";
import { renamed } from "./file-tabs";
import { open, save } from "./files";
import { fromFragment, toFragment, Unreadable } from "./format";
import { freeName, isTaken, newProject, stemOf } from "./project";
import type { Projects } from "./projects";

/** Chat programs and mail often cut a longer link. */
const LONG_LINK = 8000;
const SHEET = /\.(csv|tsv|tab|xlsx|xlsm|xls|ods|md|markdown|json)$/i;

export async function attempt(work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    notify(error instanceof Unreadable ? error.message : "That could not be opened.");
  }
}

/** Asks the user for files. */
export function chooseFiles(id: string, take: (files: File[]) => void): () => void {
  const input = find<HTMLInputElement>(id);
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length > 0) take(files);
  });
  return () => input.click();
}

export class Header {
  constructor(
    private readonly projects: Projects,
    private readonly importSheet: (file: File) => void,
  ) {
    attachMenu(find("examples"), () =>
      EXAMPLES.map((it) => ({ label: spoken(it.name), run: () => projects.visit(it) })),
    );
    attachMenu(find("project"), () => this.projectMenu());
    find("new").addEventListener("click", () => this.addEmpty());
    find("open").addEventListener(
      "click",
      chooseFiles("file", (files) => this.open(files)),
    );
    find("save").addEventListener("click", () => this.save());
    find("share").addEventListener("click", () => void this.share());
    addEventListener("hashchange", () => void this.followLink());
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    // Before the editor hears of it, which would paste the file's bytes into the script.
    addEventListener("drop", (event) => this.drop(event), { capture: true });
    projects.listen(({ name }) => {
      find("project").textContent = name;
      withdrawLink();
    });
  }

  save(): void {
    void save(this.projects.latest());
  }

  /** Opens the project in the address, if there is one, and takes it out of the address. */
  async followLink(): Promise<void> {
    const fragment = location.hash;
    if (fragment.length <= 1) return;
    await attempt(async () => {
      this.projects.visit(await fromFragment(fragment));
      document.body.classList.add("shared");
    });
    history.replaceState(null, "", location.pathname + location.search);
  }

  private names(): string[] {
    return this.projects.shelf.all().map(({ project }) => project.name);
  }

  private addEmpty(): void {
    const name = freeName("untitled", "", this.names());
    this.projects.add(newProject(name, [{ name: `${name}.toad`, text: "" }]));
  }

  private projectMenu(): Item[] {
    const { projects } = this;
    const kept = projects.shelf.all().map((it) => ({
      label: it.project.name,
      isCurrent: it.id === projects.id,
      run: () => projects.show(projects.shelf.get(it.id) ?? it),
    }));
    const deleted = projects.shelf
      .deleted()
      .toReversed()
      .map(({ id, project }) => ({
        label: `Restore ${project.name}`,
        run: () => this.restore(id),
      }));
    return [
      "Your projects",
      ...kept,
      "",
      { label: "Rename this project…", run: () => this.rename() },
      { label: "Delete this project", run: () => this.delete() },
      ...(deleted.length > 0 ? ["", ...deleted] : []),
    ];
  }

  private drop(event: DragEvent): void {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    if (!document.querySelector("dialog")) this.open(files);
    else dispatchEvent(new CustomEvent("filedrop", { detail: files[0] }));
  }

  private open(files: File[]): void {
    if (files[0] && files.length === 1 && SHEET.test(files[0].name))
      return this.importSheet(files[0]);
    void attempt(async () => {
      const [project, unused] = await open(files);
      this.projects.add(project);
      if (unused.length === 0) return;
      notify(
        `These are not scripts, and were left out: ${unused.join(", ")}. The Add menu reads sheets.`,
      );
    });
  }

  private async share(): Promise<void> {
    const project = this.projects.latest();
    const shared = { ...project, talk: { ...project.talk, earlier: [] } };
    const link = new URL(await toFragment(shared), location.href).href;
    const copied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    if (project !== this.projects.current) return;
    const doubt =
      link.length > LONG_LINK ? " It is long, so if it arrives cut, send the saved file." : "";
    notify(`${copied ? "Copied. " : ""}This link holds the whole project.${doubt}`, { link });
  }

  private rename(): void {
    askName("Rename this project", this.projects.current.name, (typed) => {
      const [project, name] = [this.projects.latest(), stemOf(typed)];
      const others = this.projects.shelf.all().filter(({ id }) => id !== this.projects.id);
      if (
        isTaken(
          name,
          others.map((it) => it.project.name),
        )
      )
        return `Another project is called ${name}.`;
      // A project of one file is saved under that file's name.
      const follows = project.files.length === 1 && !/[\\/:*?"<>|{}]/.test(name);
      this.projects.change({
        name,
        ...(follows && renamed(project, project.main, `${name}.toad`)),
      });
      return undefined;
    });
  }

  private delete(): void {
    const { name } = this.projects.latest();
    const id = this.projects.remove();
    notify(`${name} is deleted.`, { action: ["Undo", () => this.restore(id)] });
  }

  private restore(id: string): void {
    const restored = this.projects.shelf.restore(id);
    if (restored) this.projects.show(restored);
  }
}
