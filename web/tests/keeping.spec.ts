import { gzipSync } from "node:zlib";
import { Bench, expect, test } from "./bench";

/** Format version 1, as a link and as it is stored. These must open in every later release. */
const LINK_1 =
  "#script=H4sIAAAAAAACA6tWKkstKs7Mz1OyUjDUUVDKS8xNBTKV8nNS9EryE1OUgGIlqRUlILHi7MycnPiC_My8kmINQ6BqQyMdBUtNBWWF9KKYUgODNDMQmZKWCtKUk5lUlFhUCdJXklYCEinPL8pJAfGVagEGg9bRdgAAAA";
const STORED_1 = '{"version":1,"name":"kept.toad","text":"6 * 7","library":"","world":""}';

test("work survives a reload, an example and a link", async ({ page, bench }) => {
  await bench.write("1234 + 1");
  await page.reload();
  await expect(bench.result).toHaveText("1235");
  await page.getByLabel("Examples").selectOption("welcome.toad");
  await expect(bench.editor).toContainText("Olga");
  await page.goto(`/${LINK_1}`);
  await expect(bench.result).toHaveText("21");
  await expect(bench.editor).toContainText("größe");
  await expect(page.locator("#scripts option")).toHaveText([
    "welcome.toad",
    "welcome 2.toad",
    "old.toad",
  ]);
  await page.locator("#scripts").selectOption({ label: "welcome.toad" });
  await expect(bench.result).toHaveText("1235");
});

test("what was stored opens, and what cannot be read is left alone", async ({ page, bench }) => {
  const records = { a: STORED_1, b: '{"version":99}', c: "{ damaged" };
  await page.evaluate((all) => {
    for (const [id, record] of Object.entries(all))
      localStorage[`toadscript:script:${id}`] = record;
  }, records);
  await page.reload();
  await page.locator("#scripts").selectOption({ label: "kept.toad" });
  await expect(bench.result).toHaveText("42");
  const kept = await page.evaluate(() =>
    ["b", "c"].map((id) => localStorage[`toadscript:script:${id}`]),
  );
  expect(kept).toEqual([records.b, records.c]);
});

test("two tabs that edit one script keep both versions", async ({ page, context, bench }) => {
  const other = new Bench(await context.newPage());
  await other.page.goto("/");
  await bench.write("111");
  await other.write("222");
  await Promise.all([page.reload(), other.page.reload()]);
  await expect(bench.result).toHaveText("111");
  await expect(other.result).toHaveText("222");
});

test("a full store is reported", async ({ page, bench }) => {
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await bench.write("5 + 5");
  await expect(page.getByRole("alert")).toContainText("Use Save");
  expect((await bench.download("Save")).text).toBe("5 + 5");
});

test("a shared script's text stays text", async ({ browser, bench }) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await bench.write(`print("${markup}")\npick(["${markup}", "b"])`);
  const friend = new Bench(await browser.newPage());
  await friend.page.goto(await bench.link());
  await expect(friend.page.locator("#printed")).toHaveText(`${markup}\n`);
  await expect(friend.row(markup).first()).toHaveText("50.00%");
  await expect(friend.page.locator("main b, main img:not(.chart)")).toHaveCount(0);
  await friend.page.close();
});

test("a link that cannot be opened says why", async ({ page, bench }) => {
  const pack = (json: string): string => `#script=${gzipSync(json).toString("base64url")}`;
  const links: [string, string][] = [
    [LINK_1.slice(0, -9), "damaged"],
    [pack('{"version":2}'), "newer workbench"],
    [pack('{"version":1,"text":5}'), "damaged"],
    [pack(" ".repeat(17 << 20)), "16 MB"],
  ];
  for (const [link, cause] of links) {
    await page.goto(`/${link}`);
    await expect(page.getByRole("alert")).toContainText(cause);
    await bench.button("Close").click();
  }
  await expect(bench.editor).toContainText("Olga");
});

test("a file from Notepad opens, and one from Word is refused", async ({ page, bench }) => {
  const open = (name: string, buffer: Buffer): Promise<void> =>
    page.locator("#file").setInputFiles({ name, mimeType: "text/plain", buffer });
  await open("Ærø.toad", Buffer.from('\ufefflet name = "Ærø"\r\nname + "!"\r\n', "utf16le"));
  await expect(bench.result).toHaveText("Ærø!");
  expect(await bench.download("Save")).toEqual({
    name: "Ærø.toad",
    text: 'let name = "Ærø"\nname + "!"\n',
  });
  await open("rules.toad", Buffer.from("{\\rtf1\\ansi 3d6}"));
  await expect(page.getByRole("alert")).toContainText("rules.toad was not opened");
});
