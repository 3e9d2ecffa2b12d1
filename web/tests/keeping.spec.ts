import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";
import { Bench, expect, test, toad } from "./bench";

/** Format version 1, as a link and as it is stored. These must open in every later release. */
const LINK_1 =
  "#script=H4sIAAAAAAACA6tWKkstKs7Mz1OyUjDUUVDKS8xNBTKV8nNS9EryE1OUgGIlqRUlILHi7MycnPiC_My8kmINQ6BqQyMdBUtNBWWF9KKYUgODNDMQmZKWCtKUk5lUlFhUCdJXklYCEinPL8pJAfGVagEGg9bRdgAAAA";
const STORED_1 = '{"version":1,"name":"kept.toad","text":"6 * 7","library":"","world":""}';

function pack(json: string): string {
  return `#script=${gzipSync(json).toString("base64url")}`;
}

test("work survives a reload, an example and a link", async ({ page, bench }) => {
  await bench.write("1234 + 1");
  await page.reload();
  await expect(bench.result).toHaveText("1235");
  await bench.menu("examples", "Welcome");
  await expect(bench.editor).toContainText("Olga");
  await page.goto(`/${LINK_1}`);
  await expect(bench.result).toHaveText("21");
  await expect(bench.editor).toContainText("größe");
  await expect(page.locator("#library")).toHaveValue("tft");
  expect(await bench.projects()).toEqual(["welcome", "welcome 2", "old"]);
  await bench.menu("project", "welcome");
  await expect(bench.result).toHaveText("1235");
});

test("what was stored opens, and what cannot be read is left alone", async ({ page, bench }) => {
  const records = { a: STORED_1, b: '{"version":99}', c: "{ damaged" };
  await page.evaluate((all) => {
    for (const [id, record] of Object.entries(all))
      localStorage[`toadscript:script:${id}`] = record;
  }, records);
  await page.reload();
  await bench.menu("project", "kept");
  await expect(bench.result).toHaveText("42");
  const kept = await page.evaluate(() =>
    ["b", "c"].map((id) => localStorage[`toadscript:script:${id}`]),
  );
  expect(kept).toEqual([records.b, records.c]);
});

test("a world in format 1 is still in force, and an edit stores format 2", async ({
  page,
  bench,
}) => {
  const text = 'option luck = 1\r\nworld "Wêt" { set luck = 5 }\r\nluck + skill_points(11, 12, 9)';
  const record = { version: 1, name: "a b.toad", text, library: "tft", world: "Wêt" };
  await page.evaluate(
    (json) => (localStorage["toadscript:script:a"] = json),
    JSON.stringify(record),
  );
  await bench.menu("project", "a b");
  await expect(bench.result).toHaveText("26");
  await bench.button("Roll").click();
  const files = [{ name: "a b.toad", text: text.replaceAll("\r", "") }];
  expect(await bench.kept()).toMatchObject({ version: 2, files, library: "tft", world: "Wêt" });
});

test("format 2 opens whole, as a record and as a link", async ({ page, bench }) => {
  const record = readFileSync("tests/format-2.json", "utf8");
  await page.evaluate((json) => (localStorage["toadscript:script:a"] = json), record);
  for (const open of [() => bench.menu("project", "duel"), () => page.goto(`/${pack(record)}`)]) {
    await open();
    await expect(bench.result.locator(".value")).toHaveText("126");
    await expect(bench.odds.locator("caption")).toHaveCount(2);
    await expect(page.getByRole("log")).toContainText("let gold");
    expect(await bench.say("gold")).toBe("77");
    await bench.say(":undo 2");
    expect(await bench.say("gold")).toContain("gold");
    await bench.menu("project", "Delete this project");
  }
});

test("a project of several files is saved as files that the command runs", async ({
  page,
  bench,
}, info) => {
  await bench.button("New").click();
  await bench.write(
    'option luck = 0\nworld "Lucky Isle" { set luck = 1000 }\nfn loot() => 9d100 + luck',
  );
  await bench.addFile("my try", 'use "untitled.toad"\nloot()');
  await page.locator("#world").selectOption("Lucky Isle");
  await page.getByLabel("Seed").fill("12");
  await bench.say("let gold = 70 + 7");
  await expect(bench.result.locator(".value")).toHaveText(/^1\d{3}$/);
  const zip = await bench.download("Save");

  mkdirSync(info.outputDir, { recursive: true });
  const files = unzipSync(zip.buffer);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(info.outputPath(name), bytes);
  const command = 'toad "my try.toad" --world untitled.toad --seed 12';
  expect(strFromU8(files["my try.toad"] ?? new Uint8Array())).toContain(command);
  const rolled = toad(["my try.toad", "--world", "untitled.toad", "--seed", "12"], info.outputDir);
  await expect(bench.result.locator(".value")).toHaveText(rolled);
  const cwd = info.outputDir;
  expect(toad(["--campaign", "prompt.campaign"], cwd, "gold")).toBe("77");

  const before = await bench.kept();
  await bench.menu("project", "Delete this project");
  await bench.open(zip);
  await expect(page.locator("#project")).toHaveText("untitled");
  expect(await bench.kept()).toEqual(before);
});

test("deleting a project or a file can be undone, and renaming follows `use`", async ({
  page,
  bench,
}) => {
  await bench.write("let secret = 4242");
  await bench.addFile("b", 'use "welcome.toad"\nsecret');
  await bench.button("welcome.toad").click();
  await bench.fileMenu("Rename this file");
  await bench.answer("rules");
  await bench.fileMenu("Delete this file");
  await expect(bench.result).toContainText("rules.toad");
  await bench.notice.getByRole("button", { name: "Undo" }).click();
  await bench.menu("project", "Delete this project");
  await page.reload();
  await bench.menu("project", "Restore welcome");
  await bench.button("b.toad").click();
  await expect(bench.result).toHaveText("4242");
});

test("the page works with no connection after one visit", async ({ page, context, bench }) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  await context.setOffline(true);
  await page.reload();
  await expect(bench.row("Failure").first()).toHaveText("18.00%");
  await bench.addFile("b", "6 * 7");
  await expect(bench.result).toHaveText("42");
  expect((await bench.download("Save")).name).toBe("welcome.zip");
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
  const links: [string, string][] = [
    [LINK_1.slice(0, -9), "damaged"],
    [pack('{"version":3}'), "newer workbench"],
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
  expect(await bench.download("Save")).toMatchObject({
    name: "Ærø.toad",
    text: 'let name = "Ærø"\nname + "!"\n',
  });
  await open("rules.toad", Buffer.from("{\\rtf1\\ansi 3d6}"));
  await expect(page.getByRole("alert")).toContainText("rules.toad was not opened");
});
