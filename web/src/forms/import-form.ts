/** Turning a sheet or a table, dropped or pasted, into a file of the project. */

import { Engine } from "../engine/engine";
import type { Catalog, Imported, ImportOptions, Reply } from "../engine/protocol";
import { readWorkbook } from "../engine/workbook";
import type { FileTabs } from "../projects/file-tabs";
import { upload, type Upload } from "../projects/files";
import { textOf } from "../projects/project";
import type { Projects } from "../projects/projects";
import { Dialog } from "../ui/dialog";
import {
  button,
  fill,
  latestOnly,
  make,
  muted,
  named,
  picker,
  spoken,
  textBox,
  tickBox,
  type Choice,
} from "../ui/dom";
import { notify } from "../ui/notice";
import { problemList } from "../ui/problems";
import { cellName, gridView } from "./sheet-grid";

const PAUSE = 200;
const PASTED = "pasted.txt";
/** No kind can have this name. */
const NEW_KIND = "*";

const engine = new Engine();

export class ImportForm {
  private readonly dialog = new Dialog(
    "Import a sheet or a table",
    "Add to the project",
    () => this.confirm(),
    "large",
  );
  private readonly refresh = latestOnly((signal) =>
    this.preview(AbortSignal.any([signal, this.dialog.closed])),
  );
  private readonly choices = make("div", "controls");
  private readonly result = make("div", "");
  private readonly pasted = named("Pasted cells", make("textarea", "code"));
  private source?: Promise<Reply<Upload & { isWorkbook: boolean }>>;
  private sheets: string[] = [];
  private buildsOnOpenFile = false;
  private options: ImportOptions = {
    kind: "table",
    new_kind: false,
    sheet: null,
    ignore: [],
    decimal: null,
    name: null,
    roll: null,
    inline_dice: false,
  };

  /** `uses` names the libraries and files that the open file uses. */
  constructor(
    private readonly projects: Projects,
    private readonly files: FileTabs,
    private readonly catalog: Catalog | undefined,
    private readonly uses: string[],
  ) {}

  show(file?: File): void {
    const { pasted, dialog } = this;
    const chooser = Object.assign(make("input", ""), { type: "file", hidden: true });
    chooser.addEventListener("change", () => {
      if (chooser.files?.[0]) this.take(chooser.files[0]);
      chooser.value = "";
    });
    Object.assign(pasted, {
      rows: 5,
      wrap: "off",
      placeholder: "Paste cells or a list here, or drop a file on this page.",
    });
    pasted.addEventListener("input", () => {
      const bytes = new TextEncoder().encode(pasted.value);
      this.source = pasted.value.trim()
        ? Promise.resolve({ ok: { name: PASTED, bytes, isWorkbook: false } })
        : undefined;
      this.options.sheet = null;
      this.refresh(PAUSE);
    });
    addEventListener("filedrop", (event) => this.take((event as CustomEvent<File>).detail), {
      signal: dialog.closed,
    });
    dialog.show(
      make(
        "div",
        "source",
        pasted,
        button("Choose a file…", () => chooser.click()),
        chooser,
      ),
      this.choices,
      this.result,
    );
    this.drawChoices();
    if (file) this.take(file);
    else this.refresh();
  }

  private take(file: File): void {
    Object.assign(this.pasted, {
      value: "",
      placeholder: `${file.name} is shown below. Paste here to replace it.`,
    });
    const hinted = this.catalog?.kinds.find(({ name }) =>
      new RegExp(`(^|[^a-z])${name}s?\\b`, "i").test(file.name),
    );
    if (hinted) Object.assign(this.options, { kind: hinted.name, new_kind: false });
    Object.assign(this.options, { sheet: null, ignore: [] });
    this.source = upload(file).then(async ({ name, bytes }) => {
      // Both kinds of workbook are zip files, which start with these two letters.
      if (String.fromCharCode(...bytes.slice(0, 2)) !== "PK")
        return { ok: { name, bytes, isWorkbook: false } };
      const read = await readWorkbook(bytes);
      return "ok" in read ? { ok: { name, bytes: read.ok, isWorkbook: true } } : read;
    });
    fill(this.result, muted(`Reading ${file.name}…`));
    this.drawChoices();
    this.refresh();
  }

  private change(change: Partial<ImportOptions>): void {
    Object.assign(this.options, change);
    this.refresh(PAUSE);
  }

  private drawChoices(): void {
    const { options, sheets } = this;
    const field = (...parts: (string | HTMLElement)[]): HTMLElement => make("label", "", ...parts);
    const kinds = (this.catalog?.kinds ?? [])
      .map(({ name }): Choice => [name, `entries: ${spoken(name)}`])
      .sort();
    const kind = picker(
      [["table", "a table to roll on"], ...kinds, [NEW_KIND, "entries of a new kind"]],
      options.new_kind ? NEW_KIND : options.kind,
      (kind) => {
        const new_kind = kind === NEW_KIND;
        this.change({
          kind: new_kind ? "thing" : kind,
          new_kind,
          name: null,
          roll: null,
          inline_dice: false,
        });
        this.drawChoices();
      },
    );
    const text = (key: "kind" | "name" | "roll", placeholder: string): HTMLElement =>
      Object.assign(
        textBox(
          options[key] ?? "",
          (it) => this.change({ [key]: it.trim() || (key === "kind" ? "thing" : null) }),
          "code short",
        ),
        { placeholder },
      );
    const isTable = options.kind === "table" && !options.new_kind;
    const tabs: Choice[] = [["", "choose…"], ...sheets.map((it): Choice => [it, it])];
    const marks: Choice[] = [
      ["", "as found"],
      ["point", "1.5"],
      ["comma", "1,5"],
    ];
    const buildOn = (does: boolean): void => {
      this.buildsOnOpenFile = does;
      this.refresh();
    };
    fill(
      this.choices,
      field("The rows are", kind),
      options.new_kind && field("called", text("kind", "")),
      sheets.length > 1 &&
        field(
          "Tab",
          picker(tabs, options.sheet ?? "", (it) => this.change({ sheet: it || null })),
        ),
      isTable && field("Name", text("name", "as found")),
      isTable && field("Dice", text("roll", "as found")),
      isTable &&
        field(
          tickBox(options.inline_dice, (it) => this.change({ inline_dice: it })),
          "Roll the dice in results",
        ),
      field(
        "Decimals",
        picker(marks, options.decimal ?? "", (it) =>
          this.change({ decimal: (it || null) as "point" | null }),
        ),
      ),
      !isTable &&
        field(
          tickBox(this.buildsOnOpenFile, buildOn),
          `Its cells name homebrew from ${this.projects.current.main}`,
        ),
    );
  }

  private async read(signal: AbortSignal): Promise<Reply<Imported & { file: string }> | undefined> {
    const source = await this.source;
    if (!source || !("ok" in source)) return source;
    const { name, bytes, isWorkbook } = source.ok;
    const uses = this.buildsOnOpenFile ? [this.projects.current.main] : this.uses;
    const question = { name, isWorkbook, uses, options: this.options };
    const reply = await engine.ask("import", this.projects.bench(), question, { bytes, signal });
    return "ok" in reply ? { ok: { ...reply.ok, file: name } } : reply;
  }

  private async preview(signal: AbortSignal): Promise<void> {
    const reply = await this.read(signal);
    if (signal.aborted) return;
    if (!reply)
      return fill(
        this.result,
        muted(
          "It reads CSV, Excel and OpenDocument sheets, Markdown, JSON and Foundry's roll tables.",
        ),
      );
    if (!("ok" in reply)) return fill(this.result, problemList(reply.problems));
    const { sheets, grids, faults, script } = reply.ok;
    if (sheets.join("\n") !== this.sheets.join("\n")) {
      this.sheets = sheets;
      this.drawChoices();
    }
    const isInGrid = ({ grid, row }: (typeof faults)[number]): boolean =>
      grids[grid ?? -1]?.rows.some(({ number }) => number === row) ?? false;
    const loose = faults
      .filter((it) => !isInGrid(it))
      .map((it) => ({ ...it, message: cellName(it) + it.message, place: null }));
    const errors = faults.filter(({ severity }) => severity === "error").length;
    fill(
      this.result,
      errors > loose.length &&
        make(
          "p",
          "complaint",
          `Mend ${errors === 1 ? "the fault" : `the ${errors} faults`} in red, or untick a column to leave it out.`,
        ),
      problemList(loose),
      ...grids.map((_, at) =>
        gridView(reply.ok, at, this.options.ignore, (ignore) => this.change({ ignore })),
      ),
      script !== null &&
        make(
          "details",
          "",
          make("summary", "", "The script that it makes"),
          make("pre", "sheet", script.slice(0, 20_000)),
        ),
    );
  }

  private async confirm(): Promise<boolean> {
    const reply = await this.read(this.dialog.closed);
    if (!reply || !("ok" in reply) || reply.ok.script === null) {
      this.result.scrollIntoView({ block: "start" });
      return false;
    }
    const { projects, options } = this;
    const { main } = projects.current;
    const stem =
      reply.ok.file === PASTED
        ? (options.name ?? `${options.kind}s`)
        : reply.ok.file.replace(/\.\w+$/, "");
    const [name] = this.files.add([
      { name: `${stem.replace(/[\\/:*?"<>|{}]/g, "-")}.toad`, text: reply.ok.script },
    ]);
    if (this.buildsOnOpenFile && options.kind !== "table") return true;
    const text = textOf(projects.current, main);
    const last = [...text.matchAll(/^use\s.*\n/gm)].at(-1);
    const at = last ? last.index + last[0].length : 0;
    projects.write(main, `${text.slice(0, at)}use "${name}"\n${text.slice(at)}`);
    notify(`${name} is in the project, and ${main} uses it.`);
    return true;
  }
}
