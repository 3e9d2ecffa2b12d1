/** Sheets and tables, in and out. */

import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { expect, firstDownload, test } from "./bench";

function workbook(rows: string[][]): Buffer {
  const cell = (text: string): string =>
    `<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell>`;
  const lines = rows.map((row) => `<table:table-row>${row.map(cell).join("")}</table:table-row>`);
  const content =
    "<office:document-content><office:body><office:spreadsheet>" +
    `<table:table table:name="Loot">${lines.join("")}</table:table>` +
    "</office:spreadsheet></office:body></office:document-content>";
  const files = {
    mimetype: strToU8("application/vnd.oasis.opendocument.spreadsheet"),
    "META-INF/manifest.xml": strToU8("<manifest:manifest/>"),
    "content.xml": strToU8(content),
  };
  return Buffer.from(zipSync(files));
}

test("a pasted sheet shows each fault in its cell, and then joins the project", async ({
  bench,
}) => {
  await bench.menu("add", "A sheet or a table…");
  await bench.dialog.getByLabel("The rows are").selectOption("skill");
  const cells = "Name\tFormula\tCost\nJuggling\tDDR3\t40\nYodelling\tKIDS5\tlots\n";
  await bench.dialog.getByLabel("Pasted cells").fill(cells);
  await expect(bench.dialog.locator("td.error")).toHaveText([/^lots.*number/]);
  await bench.button("Add to the project").click();
  await bench.dialog.getByLabel("Pasted cells").fill(cells.replace("lots", "35"));
  await expect(bench.dialog.locator("td.error")).toHaveCount(0);
  await bench.button("Add to the project").click();
  await bench.button("welcome.toad").click();
  expect(await bench.say('skill("Yodelling").cost')).toBe("35");

  await bench.menu("export", "Spreadsheet of one kind…");
  await bench.dialog.getByLabel("Kind").selectOption("skill");
  expect((await bench.download("Download")).text).toMatch(/\nYodelling,.*35/);
  const book = await bench.download(() => bench.menu("export", "Book of the homebrew alone"));
  expect([book.text.includes("Yodelling"), book.text.includes("Baaz")]).toEqual([true, false]);
});

test("a dropped workbook fetches its reader, and becomes a table", async ({
  page,
  context,
  bench,
}) => {
  const fetched: string[] = [];
  context.on("request", (request) => fetched.push(request.url()));
  await page.reload();
  await expect(bench.row("Failure").first()).toBeVisible();
  expect(fetched.join()).not.toContain("workbook");

  const bytes = [
    ...workbook([
      ["d4", "Loot"],
      ["1-3", "a boot"],
      ["4", "a crown"],
    ]),
  ];
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([new Uint8Array(bytes)], "loot.ods"));
    return dropped;
  }, bytes);
  await bench.editor.dispatchEvent("drop", { dataTransfer });
  await expect(bench.dialog.locator(".grid")).toContainText("a crown");
  expect(fetched.join()).toContain("workbook");
  await bench.button("Add to the project").click();
  await expect(bench.notice).toContainText("loot.toad is in the project");
  expect(await bench.say('chance(loot() == "a crown")')).toBe("25");

  await bench.menu("export", "Roll table for Foundry…");
  await bench.dialog.getByLabel("Table").selectOption("loot");
  expect(JSON.parse((await bench.download("Download")).text).results).toHaveLength(2);
});

test("the first download is under 2 MB with gzip", () => {
  test.skip(process.env.PROFILE === "quick", "a quick build is larger");
  const size = firstDownload().reduce((sum, file) => sum + gzipSync(file).length, 0);
  expect(size).toBeLessThan(2_000_000);
});
