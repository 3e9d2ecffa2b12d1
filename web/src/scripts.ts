/** Choosing, opening, saving and sharing the script on the bench. */

import { download, fillSelect, find, notify } from "./dom";
import { decodeFile } from "./files";
import { fromFragment, stemOf, toFragment, Unreadable } from "./format";
import type { Script } from "./protocol";
import { Shelf, type Shelved } from "./shelf";
import welcome from "./welcome.toad?raw";

const EXAMPLES = import.meta.glob<string>("../../examples/*.toad", {
  query: "?raw",
  import: "default",
  eager: true,
});

function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function plain(name: string, text: string): Script {
  return { name, text, library: "", world: "" };
}

const WELCOME = plain("welcome.toad", welcome);

export class Scripts {
  private readonly shelf = new Shelf(() =>
    notify("This browser will not store your work. Use Save to keep it as a file."),
  );
  private open: Shelved = this.shelf.lastOpen() ?? this.shelf.add(WELCOME);

  /** `onOpen` hears when another script takes the bench. */
  constructor(private readonly onOpen: () => void) {
    this.listExamples();
    this.list();
    const chooser = find<HTMLSelectElement>("scripts");
    const file = find<HTMLInputElement>("file");
    chooser.addEventListener("change", () => this.show(this.shelf.get(chooser.value) ?? this.open));
    file.addEventListener("change", () => void this.openFile(file));
    find("new").addEventListener("click", () => this.add(plain("untitled.toad", "")));
    find("open").addEventListener("click", () => file.click());
    find("save").addEventListener("click", () => this.save());
    find("share").addEventListener("click", () => void this.share());
    find("rename").addEventListener("click", () => this.rename());
    find("delete").addEventListener("click", () => this.delete());
    addEventListener("hashchange", () => void this.followLink());
    addEventListener("storage", () => this.list());
    addEventListener("beforeunload", (event) => this.shelf.hasUnstored && event.preventDefault());
  }

  get current(): Script {
    return this.open.script;
  }

  change(change: Partial<Script>): void {
    const before = this.open;
    this.open = this.shelf.update(before, { ...before.script, ...change });
    if (this.open.id !== before.id || this.current.name !== before.script.name) this.list();
  }

  save(): void {
    download(this.current.name, "text/plain", this.current.text);
  }

  /** Opens the script in the address, if there is one, and takes it out of the address. */
  async followLink(): Promise<void> {
    const fragment = location.hash;
    if (fragment.length <= 1) return;
    await this.attempt(async () => this.add(await fromFragment(fragment)));
    history.replaceState(null, "", location.pathname + location.search);
  }

  private async attempt(open: () => Promise<void>): Promise<void> {
    try {
      await open();
    } catch (error) {
      notify(error instanceof Unreadable ? error.message : "That could not be opened.");
    }
  }

  private add(script: Script): void {
    // The editor counts a line break as one character, and so must the engine.
    this.show(this.shelf.add({ ...script, text: script.text.replace(/\r\n?/g, "\n") }));
  }

  private show(shelved: Shelved): void {
    this.open = shelved;
    this.list();
    this.onOpen();
  }

  private list(): void {
    const others = this.shelf.all().filter(({ id }) => id !== this.open.id);
    const all = [...others, this.open].sort((a, b) => a.id.localeCompare(b.id));
    fillSelect(
      find("scripts"),
      all.map(({ id, script }) => [id, script.name]),
      this.open.id,
    );
    this.shelf.noteOpen(this.open.id);
  }

  private listExamples(): void {
    const menu = find<HTMLSelectElement>("examples");
    const files = Object.entries(EXAMPLES).map(([path, text]) => plain(fileName(path), text));
    const examples = [WELCOME, ...files];
    const title = (name: string): string => stemOf(name).replaceAll("-", " ");
    const options = examples.map(({ name }): [string, string] => [name, title(name)]);
    fillSelect(menu, [["", "Examples"], ...options], "");
    menu.addEventListener("change", () => {
      const chosen = examples.find(({ name }) => name === menu.value);
      if (chosen) this.add(chosen);
    });
    // Not on choosing, or the arrow keys could never get past the first example.
    menu.addEventListener("blur", () => (menu.value = ""));
  }

  private async openFile(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (file) await this.attempt(async () => this.add(plain(file.name, await decodeFile(file))));
    input.value = "";
  }

  private async share(): Promise<void> {
    const link = new URL(await toFragment(this.current), location.href).href;
    const copied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    notify(`${copied ? "Copied. " : ""}This link holds the whole script:`, link);
  }

  private rename(): void {
    const name = prompt("Name of this script", this.current.name)?.trim();
    if (name) this.change({ name: `${stemOf(name)}.toad` });
  }

  private delete(): void {
    if (!confirm(`Delete ${this.current.name} from this browser? This cannot be undone.`)) return;
    this.shelf.remove(this.open.id);
    this.show(this.shelf.all().at(-1) ?? this.shelf.add(WELCOME));
  }
}
