/** The files of the project: choosing the one that runs, and adding, renaming and deleting them. */

import type { ScriptFile } from "../engine/protocol";
import { askName } from "../ui/dialog";
import { button, fill, find, make } from "../ui/dom";
import { attachMenu } from "../ui/menu";
import { notify } from "../ui/notice";
import { runTests, tidy } from "./chores";
import { freeName, isSame, isTaken, stemOf, type Project } from "./project";
import type { Projects } from "./projects";

/** The project's files with one of them renamed, also in the `use` lines of the others. */
export function renamed(
  project: Project,
  old: string,
  name: string,
): Pick<Project, "files" | "main"> {
  const follow = (line: string, head: string, quote: string, path: string): string =>
    path === old ? `${head}${quote}${name}${quote}` : line;
  const files = project.files.map((file) => ({
    name: file.name === old ? name : file.name,
    text: file.text.replace(/^([ \t]*use[ \t]+)(["'])(.+?)\2/gm, follow),
  }));
  return { files, main: project.main === old ? name : project.main };
}

function names({ files }: Project): string[] {
  return files.map(({ name }) => name);
}

export class FileTabs {
  constructor(private readonly projects: Projects) {
    projects.listen((project, before) => {
      if (before?.main !== project.main || !isSame(names(before), names(project)))
        this.draw(project);
    });
  }

  /** Adds files under names of their own, and opens the last. Gives the names that they got. */
  add(added: ScriptFile[]): string[] {
    const files = [...this.projects.latest().files];
    for (const { name, text } of added) {
      files.push({
        name: freeName(
          stemOf(name),
          ".toad",
          files.map((it) => it.name),
        ),
        text,
      });
    }
    this.projects.change({ files, main: files.at(-1)?.name });
    return files.slice(-added.length).map(({ name }) => name);
  }

  addEmpty(): void {
    const suggestion = freeName("untitled", ".toad", names(this.projects.current));
    this.askFileName("New file", suggestion, (name) => this.add([{ name, text: "" }]));
  }

  private askFileName(
    title: string,
    old: string,
    take: (name: string) => void,
    own?: string,
  ): void {
    askName(title, old, (typed) => {
      const name = `${stemOf(typed)}.toad`;
      if (/[\\/:*?"<>|{}]/.test(name))
        return "A file's name cannot hold any of \\ / : * ? \" < > | { }.";
      const others = names(this.projects.latest()).filter((other) => other !== own);
      if (isTaken(name, others)) return `This project has a file called ${name} already.`;
      take(name);
      return undefined;
    });
  }

  private draw(project: Project): void {
    const hadFocus = find("files").contains(document.activeElement);
    const open = Object.assign(make("button", "file drops", project.main), { ariaCurrent: "true" });
    const tab = (name: string): HTMLElement =>
      name === project.main
        ? open
        : button(name, () => this.projects.change({ main: name }), "file");
    fill(find("files"), ...names(project).map(tab));
    attachMenu(open, () => [
      { label: "Rename this file…", run: () => this.rename(project.main) },
      { label: "Tidy its layout", run: () => void tidy(this.projects) },
      { label: "Run its tests", run: () => void runTests(this.projects) },
      ...(project.files.length > 1
        ? [{ label: "Delete this file", run: () => this.delete() }]
        : []),
    ]);
    if (hadFocus) open.focus();
  }

  private rename(old: string): void {
    const take = (name: string): void =>
      this.projects.change(renamed(this.projects.current, old, name));
    this.askFileName("Rename this file", old, take, old);
  }

  private delete(): void {
    const [{ files, main }, id] = [this.projects.latest(), this.projects.id];
    const kept = files.filter(({ name }) => name !== main);
    if (kept.length === 0) return;
    this.projects.change({ files: kept, main: kept.at(-1)?.name });
    const undo = (): void => {
      const home = this.projects.shelf.get(id);
      if (home) this.projects.show(home);
      this.add(files.filter(({ name }) => name === main));
    };
    notify(`${main} is deleted.`, { action: ["Undo", undo] });
  }
}
