/** Playwright drives only its own build of Firefox, so Puppeteer drives the one that people have. */

import { mkdirSync, readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { launch, type Browser } from "puppeteer-core";

let browser: Browser | undefined;
test.afterAll(() => browser?.close());

test("Firefox runs the worker, stops it, stores the work and downloads it", async ({
  baseURL,
}, info) => {
  test.slow();
  mkdirSync(info.outputDir, { recursive: true });
  browser = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": info.outputDir },
    timeout: 0,
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  const shows = (id: string, text: string): Promise<void> =>
    expect.poll(() => page.$eval(id, (it) => it.textContent)).toContain(text);
  const write = async (text: string): Promise<void> => {
    await page.click(".cm-content");
    await page.$eval(".cm-content", (it) => getSelection()?.selectAllChildren(it));
    await page.keyboard.type(text);
  };

  await page.goto(baseURL ?? "");
  await shows("#odds", "18.00%");
  await write("while true {}");
  await shows("#result", "Running");
  await page.locator("#stop").click();
  await shows("#result", "Stopped at your request.");
  await write("2000 + 42");
  await shows("#result", "2042");
  await page.reload();
  await shows("#result", "2042");
  await page.click("#save");
  const saved = (): void =>
    expect(readFileSync(info.outputPath("welcome.toad"), "utf8")).toBe("2000 + 42");
  await expect(saved).toPass();
});
