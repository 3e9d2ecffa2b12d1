/** The workbench as a user works it. */

import { readFile } from "node:fs/promises";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export class Bench {
  readonly editor: Locator;
  readonly result: Locator;
  readonly odds: Locator;

  constructor(readonly page: Page) {
    this.editor = page.getByRole("textbox", { name: "Script", exact: true });
    this.result = page.locator("#result");
    this.odds = page.locator("#odds");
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
  row(outcome: string): Locator {
    const heading = this.page.getByText(outcome, { exact: true });
    return this.odds.locator("tbody tr", { has: heading }).locator("td:not(.wide)");
  }

  async download(name: string): Promise<{ name: string; text: string }> {
    const [file] = await Promise.all([
      this.page.waitForEvent("download"),
      this.button(name).click(),
    ]);
    return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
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
