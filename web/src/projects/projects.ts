/** The project on the bench. Every change goes through here, is stored, and is told to the page. */

import type { Bench } from "../engine/protocol";
import { notify } from "../ui/notice";
import { WELCOME } from "./examples";
import { encode } from "./format";
import { benchOf, isSame, withText, type Project } from "./project";
import { Shelf, type Shelved } from "./shelf";

/** `before` is missing when another project has taken the bench. */
type Listener = (project: Project, before?: Project) => void;

/** Which file is open is each tab's own affair. */
function content(project: Project): string {
  return encode({ ...project, main: "" });
}

export class Projects {
  readonly shelf = new Shelf(() =>
    notify("This browser will not store your work. Use Save to keep it as a file."),
  );
  private open: Shelved = this.shelf.lastOpen() ?? this.shelf.add(WELCOME);
  private readonly listeners: Listener[] = [];

  constructor() {
    for (const event of ["storage", "focus", "pageshow"])
      addEventListener(event, () => this.latest());
    addEventListener("beforeunload", (event) => this.shelf.hasUnstored && event.preventDefault());
  }

  get id(): string {
    return this.open.id;
  }

  get current(): Project {
    return this.open.project;
  }

  bench(width?: number): Bench {
    return benchOf(this.current, width);
  }

  listen(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** Tells every listener of the project that the page starts with. */
  start(): void {
    this.show(this.open);
  }

  /** The project with whatever another tab has done to it. */
  latest(): Project {
    const newer = this.newer();
    if (newer) this.set(newer);
    return this.current;
  }

  change(change: Partial<Project>): void {
    const newer = this.newer();
    if (newer && change.files && !isSame(newer.files, this.current.files)) {
      // Two tabs have changed the text at the same moment, so both versions are kept.
      return this.show(this.shelf.add({ ...this.current, ...change }));
    }
    const project = { ...(newer ?? this.current), ...change };
    this.set(this.shelf.put({ id: this.id, project }).project);
  }

  write(name: string, text: string): void {
    this.change({ files: withText(this.current, name, text).files });
  }

  add(project: Project): void {
    this.show(this.shelf.add(project));
  }

  /** Like `add`, but an example or a link that is here already, unchanged, is not added twice. */
  visit(project: Project): void {
    const isCopy = ({ project: known }: Shelved): boolean =>
      [known.name, known.name.replace(/ \d+$/, "")].includes(project.name) &&
      encode({ ...known, name: project.name }) === encode(project);
    this.show(this.shelf.all().find(isCopy) ?? this.shelf.add(project));
  }

  show(shelved: Shelved): void {
    this.open = shelved;
    this.shelf.noteOpen(shelved.id);
    for (const listener of this.listeners) listener(this.current);
  }

  /** Gives the id by which the project can be restored. */
  remove(): string {
    const binned = this.shelf.remove({ id: this.id, project: this.latest() });
    this.show(this.shelf.all().at(-1) ?? this.shelf.add(WELCOME));
    return binned;
  }

  private newer(): Project | undefined {
    const stored = this.shelf.get(this.id)?.project;
    if (!stored || content(stored) === content(this.current)) return undefined;
    const { main } = this.current;
    return stored.files.some(({ name }) => name === main) ? { ...stored, main } : stored;
  }

  private set(project: Project): void {
    const before = this.current;
    this.open = { id: this.id, project };
    for (const listener of this.listeners) listener(this.current, before);
  }
}
