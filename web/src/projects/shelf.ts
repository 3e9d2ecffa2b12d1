/** The user's projects, kept in the browser. Opening anything adds one, and never replaces one. */

import { decode, encode } from "./format";
import { freeName, type Project } from "./project";

const KEPT = "toadscript:script:";
const DELETED = "toadscript:deleted:";
const LAST_OPEN = "toadscript:open";
/** How many deleted projects can be brought back. */
const MOST_DELETED = 10;

export interface Shelved {
  id: string;
  project: Project;
}

/** Storage can be switched off, and then even looking at it throws. */
function tolerantly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** Later ids sort after earlier ones. */
function newId(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2, 8);
}

export class Shelf {
  /** Records that the browser refused to store, by key. They last until the page closes. */
  private readonly unstored = new Map<string, string>();

  constructor(private readonly onRefusal: () => void) {}

  get hasUnstored(): boolean {
    return [...this.unstored.keys()].some((key) => key.startsWith(KEPT));
  }

  /** Oldest first. A record that this release cannot read is left out, and left alone. */
  all(): Shelved[] {
    return this.under(KEPT);
  }

  /** In the order in which they were deleted. */
  deleted(): Shelved[] {
    return this.under(DELETED);
  }

  get(id: string): Shelved | undefined {
    return this.read(KEPT, id);
  }

  /** The project that this tab had open, or else the one that any tab had. */
  lastOpen(): Shelved | undefined {
    const id = tolerantly(
      () => sessionStorage.getItem(LAST_OPEN) ?? localStorage.getItem(LAST_OPEN),
    );
    return this.get(id ?? "") ?? this.all().at(-1);
  }

  noteOpen(id: string): void {
    tolerantly(() => [sessionStorage, localStorage].forEach((it) => it.setItem(LAST_OPEN, id)));
  }

  /** Shelves a project under a name of its own. */
  add(project: Project): Shelved {
    const names = this.all().map((it) => it.project.name);
    return this.put({
      id: newId(),
      project: { ...project, name: freeName(project.name, "", names) },
    });
  }

  put(shelved: Shelved): Shelved {
    const hadUnstored = this.hasUnstored;
    this.write(KEPT + shelved.id, encode(shelved.project));
    if (this.hasUnstored && !hadUnstored) this.onRefusal();
    return shelved;
  }

  /** Gives the id by which the project can be restored. */
  remove({ id, project }: Shelved): string {
    const binned = newId();
    this.erase(KEPT + id);
    this.write(DELETED + binned, encode(project));
    for (const old of this.deleted().slice(0, -MOST_DELETED)) this.erase(DELETED + old.id);
    return binned;
  }

  restore(id: string): Shelved | undefined {
    const found = this.read(DELETED, id);
    this.erase(DELETED + id);
    return found && this.add(found.project);
  }

  private under(prefix: string): Shelved[] {
    const stored = tolerantly(() => Object.keys(localStorage)) ?? [];
    const keys = [...new Set([...stored, ...this.unstored.keys()])].sort();
    const own = keys.filter((key) => key.startsWith(prefix));
    return own.flatMap((key) => this.read(prefix, key.slice(prefix.length)) ?? []);
  }

  private read(prefix: string, id: string): Shelved | undefined {
    const key = prefix + id;
    return tolerantly(() => ({
      id,
      project: decode(this.unstored.get(key) ?? localStorage.getItem(key) ?? ""),
    }));
  }

  private write(key: string, record: string): void {
    try {
      localStorage.setItem(key, record);
      this.unstored.delete(key);
    } catch {
      this.unstored.set(key, record);
    }
  }

  private erase(key: string): void {
    this.unstored.delete(key);
    tolerantly(() => localStorage.removeItem(key));
  }
}
