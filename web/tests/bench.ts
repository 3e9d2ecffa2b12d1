/** The workbench as a user works it. */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

interface Downloaded {
  name: string;
  text: string;
  buffer: Buffer;
}

interface Kept {
  version: number;
  files: { name: string; text: string }[];
  main: string;
  talk: { log: unknown[] };
}

/** What the command prints. `web/test` has built it. */
export function toad(args: string[], cwd = ".", input = ""): string {
  const command = resolve("../target/debug/toad");
  return execFileSync(command, args, { cwd, input, encoding: "utf8" }).trim();
}

/** The files of the build that a first visit fetches. */
export function firstDownload(): Buffer[] {
  const assets = readdirSync("dist/assets").filter((name) => !name.startsWith("workbook"));
  const names = ["index.html", "icon.svg", "offline.js", ...assets.map((it) => `assets/${it}`)];
  return names.map((name) => readFileSync(`dist/${name}`));
}

export class Bench {
  readonly editor: Locator;
  readonly result: Locator;
  readonly odds: Locator;
  readonly printed: Locator;
  readonly study: Locator;
  readonly dialog: Locator;
  readonly notice: Locator;

  constructor(readonly page: Page) {
    this.editor = page.getByRole("textbox", { name: "Script", exact: true });
    this.result = page.locator("#result");
    this.odds = page.locator("#odds");
    this.printed = page.locator("#printed");
    this.study = page.locator("#study");
    this.dialog = page.getByRole("dialog");
    this.notice = page.locator("#notice");
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async write(text: string): Promise<void> {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  async ask(label: string, code: string): Promise<void> {
    const field = this.page.getByRole("textbox", { name: label });
    await field.fill(code);
    await field.press("Enter");
  }

  /** The chances in an outcome's row: exactly, at least and at most. */
  row(outcome: string, within = this.odds): Locator {
    const heading = this.page.getByText(outcome, { exact: true });
    return within.locator("tbody tr", { has: heading }).locator("td:not(.wide)");
  }

  /** Chooses from the menu that drops from the button with this id. */
  async menu(id: "examples" | "export" | "project" | "add", item: string): Promise<void> {
    await this.page.locator(`#${id}`).click();
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  async fileMenu(item: string): Promise<void> {
    await this.page.locator(".file[aria-current]").click();
    await this.page.getByRole("menuitem", { name: item }).click();
  }

  async addFile(name: string, text: string): Promise<void> {
    await this.menu("add", "New file…");
    await this.answer(name);
    await this.write(text);
  }

  /** Answers a dialog that asks for a name. */
  async answer(name: string): Promise<void> {
    await this.dialog.getByLabel("Name").fill(name);
    await this.button("OK").click();
  }

  async tab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  /** Types at the prompt, and gives what it answers. */
  async say(line: string): Promise<string> {
    const before = (await this.kept()).talk.log.length;
    await this.ask("Prompt", line);
    await expect.poll(async () => (await this.kept()).talk.log.length).toBe(before + 1);
    const said = this.page.locator("#prompt-log > div:last-child > :not(.asked)");
    return (await said.allTextContents()).join();
  }

  /** The open project as the browser keeps it. */
  async kept(): Promise<Kept> {
    const record = await this.page.evaluate(() =>
      localStorage.getItem(`toadscript:script:${sessionStorage.getItem("toadscript:open")}`),
    );
    return JSON.parse(record ?? "");
  }

  /** The whole text of the open file. The editor draws only the lines that are in sight. */
  async text(): Promise<string> {
    const { files, main } = await this.kept();
    return files.find(({ name }) => name === main)?.text ?? "";
  }

  async projects(): Promise<string[]> {
    await this.page.locator("#project").click();
    await expect(this.page.getByRole("menuitem").first()).toBeVisible();
    const items = await this.page.getByRole("menuitem").allTextContents();
    await this.page.keyboard.press("Escape");
    return items.slice(0, items.indexOf("Rename this project…"));
  }

  /** The SVG of the chart in a part of the page. */
  async chart(within: Locator): Promise<string> {
    return decodeURIComponent((await within.locator(".chart").getAttribute("src")) ?? "");
  }

  /** Presses the button with this name, or does some other thing, and gives what that downloads. */
  async download(start: string | (() => Promise<void>)): Promise<Downloaded> {
    const [file] = await Promise.all([
      this.page.waitForEvent("download"),
      typeof start === "string" ? this.button(start).click() : start(),
    ]);
    const buffer = await readFile(await file.path());
    return { name: file.suggestedFilename(), text: buffer.toString(), buffer };
  }

  async open({ name, buffer }: Omit<Downloaded, "text">): Promise<void> {
    const mimeType = "application/octet-stream";
    await this.page.locator("#file").setInputFiles({ name, mimeType, buffer });
  }

  async link(): Promise<string> {
    await this.button("Share").click();
    await expect(this.page.locator("#link")).toHaveValue(/#script=/);
    return this.page.locator("#link").inputValue();
  }
}

/** Every test also fails if the page throws, or asks any other site for anything. */
export const test = base.extend<{ bench: Bench }>({
  bench: async ({ page, context, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== baseURL) faults.push(request.url());
    });
    await page.goto("/");
    await use(new Bench(page));
    expect(faults).toEqual([]);
  },
});

export { expect };
