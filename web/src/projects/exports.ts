/** The Export menu: books for players, and sheets and tables for other programs. */

import type { Reply } from "../engine/protocol";
import { stoppableEngine } from "../engine/stop";
import { Dialog } from "../ui/dialog";
import { download, find, make, picker, spoken, type Choice } from "../ui/dom";
import { attachMenu } from "../ui/menu";
import { notify } from "../ui/notice";
import { inWords } from "../ui/problems";
import type { Projects } from "./projects";
import { entriesOf, type Survey } from "./survey";

/** Without this mark, Excel reads the file in the wrong encoding. */
const BYTE_ORDER_MARK = "\ufeff";

export class Exports {
  private readonly engine = stoppableEngine();

  constructor(
    private readonly projects: Projects,
    private readonly survey: Survey,
  ) {
    attachMenu(find("export"), () => [
      { label: "Book of all that the world offers", run: () => void this.book(false) },
      { label: "Book of the homebrew alone", run: () => void this.book(true) },
      { label: "Spreadsheet of one kind…", run: () => void this.sheet() },
      { label: "Roll table for Foundry…", run: () => void this.table() },
    ]);
  }

  private made<T>(reply: Reply<T>): T | undefined {
    if ("ok" in reply) return reply.ok;
    notify(`Nothing was exported. ${inWords(reply.problems)}`);
    return undefined;
  }

  private async book(homebrew: boolean): Promise<void> {
    const { name, world } = this.projects.latest();
    const options = { title: world || spoken(name), homebrew };
    const book = this.made(await this.engine.ask("book", this.projects.bench(), { options }));
    if (!book) return;
    const [text, warnings] = book;
    download(`${name}${homebrew ? " homebrew" : ""}.html`, "text/html", text);
    const others = warnings.length > 1 ? ` The same goes for ${warnings.length - 1} more.` : "";
    if (warnings.length > 0) notify(`The book is made. ${inWords(warnings)}${others}`);
  }

  private async sheet(): Promise<void> {
    const catalog = this.made((await this.survey.current()).catalog);
    const kinds = catalog?.kinds
      .map(({ name }) => name)
      .filter((it) => entriesOf(catalog, it).length > 0);
    this.choose("Kind", kinds, async (kind) => {
      const csv = this.made(await this.engine.ask("export", this.projects.bench(), { kind }));
      if (csv) download(`${kind}.csv`, "text/csv", BYTE_ORDER_MARK + csv);
    });
  }

  private async table(): Promise<void> {
    this.choose(
      "Table",
      this.made((await this.survey.current()).catalog)?.tables,
      async (table) => {
        const json = this.made(
          await this.engine.ask("exportFoundry", this.projects.bench(), { table }),
        );
        if (json) download(`${table}.json`, "application/json", json);
      },
    );
  }

  private choose(
    what: string,
    names: string[] | undefined,
    take: (name: string) => Promise<void>,
  ): void {
    if (!names) return;
    if (names.length === 0) return notify(`This script has no ${what.toLowerCase()} to export.`);
    const choices = names.toSorted().map((it): Choice => [it, it]);
    const select = picker(choices, choices[0]?.[0] ?? "", () => {});
    const dialog = new Dialog("Export", "Download", () => (void take(select.value), true));
    dialog.show(make("div", "controls", make("label", "", what, select)));
  }
}
