/** The user's scripts, kept in the browser. Opening anything adds one, and never replaces one. */

import { decode, encode, stemOf } from "./format";
import type { Script } from "./protocol";

const PREFIX = "toadscript:script:";
const LAST_OPEN = "toadscript:open";

export interface Shelved {
  id: string;
  script: Script;
}

/** Storage can be switched off, and then even looking at it throws. */
function tolerantly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function newId(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2, 8);
}

export class Shelf {
  /** Scripts that the browser refused to store. They last until the page closes. */
  private readonly unstored = new Map<string, Script>();

  constructor(private readonly onRefusal: () => void) {}

  get hasUnstored(): boolean {
    return this.unstored.size > 0;
  }

  /** Oldest first. A record that this release cannot read is left out, and left alone. */
  all(): Shelved[] {
    const keys = tolerantly(() => Object.keys(localStorage)) ?? [];
    const stored = keys.filter((key) => key.startsWith(PREFIX));
    const ids = new Set([
      ...stored.map((key) => key.slice(PREFIX.length)),
      ...this.unstored.keys(),
    ]);
    return [...ids].sort().flatMap((id) => this.get(id) ?? []);
  }

  get(id: string): Shelved | undefined {
    const script =
      this.unstored.get(id) ?? tolerantly(() => decode(localStorage.getItem(PREFIX + id) ?? ""));
    return script && { id, script };
  }

  /** The script that this tab had open, or else the one that any tab had. */
  lastOpen(): Shelved | undefined {
    const id = tolerantly(
      () => sessionStorage.getItem(LAST_OPEN) ?? localStorage.getItem(LAST_OPEN),
    );
    return this.get(id ?? "") ?? this.all().at(-1);
  }

  noteOpen(id: string): void {
    tolerantly(() => [sessionStorage, localStorage].forEach((it) => it.setItem(LAST_OPEN, id)));
  }

  /** Shelves a script under a name of its own, unless the very same one is there already. */
  add(script: Script): Shelved {
    const all = this.all();
    const same = all.find((it) => encode({ ...it.script, name: script.name }) === encode(script));
    if (same) return same;
    const stem = stemOf(script.name);
    let name = `${stem}.toad`;
    for (let n = 2; all.some((it) => it.script.name === name); n++) name = `${stem} ${n}.toad`;
    return this.put({ id: newId(), script: { ...script, name } });
  }

  /** Stores a change. If another tab changed the script meanwhile, both versions are kept. */
  update(before: Shelved, script: Script): Shelved {
    const stored = this.get(before.id);
    const isContested = stored && encode(stored.script) !== encode(before.script);
    return isContested ? this.add(script) : this.put({ id: before.id, script });
  }

  remove(id: string): void {
    this.unstored.delete(id);
    tolerantly(() => localStorage.removeItem(PREFIX + id));
  }

  private put(shelved: Shelved): Shelved {
    try {
      localStorage.setItem(PREFIX + shelved.id, encode(shelved.script));
      this.unstored.delete(shelved.id);
    } catch {
      if (!this.hasUnstored) this.onRefusal();
      this.unstored.set(shelved.id, shelved.script);
    }
    return shelved;
  }
}
