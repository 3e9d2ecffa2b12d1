import type { Locator } from "@playwright/test";
import { Bench, expect, test, toad } from "./bench";

test("the first screen is already rolled and charted", async ({ page, bench }) => {
  await expect(page.locator("#printed")).toHaveText("Olga brawls at 81%.\n");
  await expect(bench.result.locator(".die")).toHaveCount(1);
  await expect(bench.row("Failure")).toHaveText(["18.00%", "100.00%", "18.00%"]);
  await expect(page.locator(".token-keyword").first()).toHaveText("use");
});

test("the homebrew example is edited, broken, mended and put under a world", async ({
  page,
  bench,
}) => {
  await bench.menu("examples", "Homebrew");
  await expect(page.locator("#printed")).toContainText("Frostbite 70%");
  const { text } = await bench.download("Save");

  await bench.write(text.replace("difficulty: -15", "dificulty: -25"));
  await expect(bench.result).toContainText("Did you mean difficulty?");
  await bench.result.getByRole("button", { name: /^Line/ }).click();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("dificulty");
  await page.keyboard.insertText("difficulty");
  await expect(page.locator("#printed")).toContainText("Frostbite 60%");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
  await expect(bench.row("0").first()).toHaveText("39.00%");

  await page.locator("#world").selectOption("Quiet Realm");
  await expect(page.locator("#printed")).toContainText("not taught in this world");
});

test("an underline lies on the right word after non-ASCII text", async ({ page, bench }) => {
  await bench.write('let größe = "🐸🐸"\nprint("é🐸", grösse)');
  await page.locator(".cm-lintRange-error").hover();
  await expect(page.locator(".cm-lintRange-error")).toHaveText("grösse");
  await expect(page.locator(".cm-tooltip-lint")).toContainText("Did you mean größe?");
});

test("a seed gives the rolls that the command gives", async ({ page, bench }) => {
  const script = "text([4d6kh3, d100, d(10 ^ 12), draw(1..52, 3), simulate(3d6, 5000).mean])";
  await bench.write(script);
  await page.getByLabel("Seed").fill("9007199254740993");
  const expected = toad(["run", script, "--seed", "9007199254740993"]);
  await expect(bench.result.locator(".value")).toHaveText(expected);
  await expect(bench.result.locator(".die.dropped")).toHaveCount(1);
  await bench.button("Roll").click();
  await expect(bench.result.locator(".value")).not.toHaveText(expected);
});

test("odds are compared, and their chart is downloaded", async ({ page, bench }) => {
  await bench.write("let bonus = 1\n2d6");
  await expect(bench.row("10")).toHaveText(["8.33%", "16.67%", "91.67%"]);
  await bench.ask("Compare with", "d12 + bonus");
  await expect(bench.odds.locator("caption").last()).toHaveText("d12 + bonus · mean 7.5");
  const exactly = await bench.download("Download chart");
  expect(exactly.text).toContain("d12 + bonus");
  await page.getByLabel("At least").check();
  await expect
    .poll(async () => (await bench.download("Download chart")).text)
    .not.toBe(exactly.text);
});

test("the odds suit what the script ends in", async ({ bench }) => {
  await bench.write("[{ a: 1 }, { a: 2 }]");
  await expect(bench.odds).toContainText("End the script with a roll");
  await bench.write("d600");
  await expect(bench.row("11 to 20")).toHaveText(["1.67%", "98.33%", "3.33%"]);
  await bench.write("let x = d6\ngiven x > 2\nx");
  await expect(bench.row("4")).toHaveText(["25.00%", "75.00%", "50.00%"]);
  await expect(bench.result).toContainText("no single roll");
  await bench.write("simulate(d2, 100)");
  await expect(bench.odds).toContainText("mean");
});

test("odds that are too large are sampled on request", async ({ bench }) => {
  await bench.write("d(10 ^ 12) mod 7 == d(10 ^ 12) mod 5");
  await bench.button("Sample instead").click();
  await expect(bench.page.locator("#odds-title")).toHaveText("Sampled odds");
  await expect(bench.row("true").first()).toHaveText(/^1[34]\.\d\d% ± 0\.22$/);
  await expect(bench.odds).toContainText("An estimate from 100,000 rolls.");
  const counted = toad(["sim", await bench.text(), "-n", "100000", "--seed", "7"]);
  await expect(bench.row("true").first()).toContainText(
    /true +([\d.]+%)/.exec(counted)?.[1] ?? "?",
  );
});

test("sampling shows progress on several workers, and keeps its estimate when stopped", async ({
  page,
  bench,
}) => {
  await bench.write("sum(repeat(20_000, d(10 ^ 12))) mod 2 == 0");
  const before = page.workers().length;
  await bench.button("Sample instead").click();
  await expect(bench.odds).toContainText(/Sampling: [\d,]{3,} of 100,000 rolls/);
  await expect(bench.odds.getByRole("progressbar")).toBeVisible();
  expect(page.workers().length).toBeGreaterThanOrEqual(before + 2);
  await bench.button("Stop").click();
  await expect(bench.odds).toContainText("Stopped. This is the estimate from");
  await expect(bench.row("true").first()).toHaveText(/^\d\d\.\d\d% ± \d/);
});

test("odds that are too fine for the page are refused, and not guessed", async ({ bench }) => {
  await bench.write("let s = 400d6; given s >= 2399; s");
  await expect(bench.odds).toContainText("too small to follow here");
});

test("a file is tidied, and its tests are run", async ({ bench }) => {
  await bench.write('test "a" {assert 1==1}\ntest "b" {assert 1+1==3}');
  await bench.fileMenu("Tidy its layout");
  await expect(bench.editor).toContainText("{ assert 1 + 1 == 3 }");
  await bench.fileMenu("Run its tests");
  await expect(bench.notice).toContainText('1 passed, 1 failed. "b" fails in line 2');
});

test("on a phone, a link opens on the same roll and the Roll button", async ({
  browser,
  bench,
}) => {
  await bench.write("d(10 ^ 9)");
  await bench.button("Roll").click();
  const link = await bench.link();
  const friend = new Bench(await browser.newPage({ viewport: { width: 360, height: 640 } }));
  await friend.page.goto(link);
  const value = friend.result.locator(".value");
  await expect(value).toHaveText(/^\d+$/);
  await expect(bench.result.locator(".value")).toHaveText(await value.innerText());
  await expect(value).toBeInViewport({ ratio: 1 });
  await expect(friend.button("Roll")).toBeInViewport({ ratio: 1 });
  const top = async (it: Locator): Promise<number> => (await it.boundingBox())?.y ?? NaN;
  expect(await top(friend.editor)).toBeGreaterThan(await top(value));
  await friend.page.close();
});

test("an endless script leaves the page working, and stops", async ({ page, bench }) => {
  await bench.write('while true { print("again") }');
  await expect(page.locator("#printed")).toContainText("the rest is not shown");
  await bench.button("Stop").click();
  await expect(bench.result).toHaveText("Stopped at your request.");
  await bench.write("fn f(n) => 1 + f(n + 1)\nf(0)");
  await expect(bench.result).toContainText("too deep");
  await bench.write("20 + 22");
  await expect(bench.result).toHaveText("42");
});

test("the prompt, the explanation and completion know the script", async ({ page, bench }) => {
  expect(await bench.say('score(olga with { mus: 100 }, "Bar Brawling")')).toBe("89");
  await page.getByRole("tab", { name: "Explain" }).click();
  await expect(page.locator("#explain")).toContainText(
    "VMMRD5 = (70 + 80 + 80 + 50 + 50) / 5 = 66",
  );
  await bench.editor.press("ControlOrMeta+End");
  await page.keyboard.type('skill("Bar B');
  await page.getByRole("option", { name: /Bar Brawling/ }).click();
  await expect(bench.editor).toContainText('effectskill("Bar Brawling"');
});

test("what the world offers is searched, shown and printed", async ({ page, bench }) => {
  await page.getByRole("tab", { name: "Browse" }).click();
  await page.getByLabel("Search").fill("olga");
  await page.locator("#entries summary", { hasText: "Olga" }).click();
  await expect(page.locator(".sheet")).toContainText("Bar Brawling");
  const book = await bench.download(() =>
    bench.menu("export", "Book of all that the world offers"),
  );
  expect([book.name, book.text.includes("Bar Brawling")]).toEqual(["welcome.html", true]);
});

test("the picker loads a library", async ({ page, bench }) => {
  await bench.write("skill_points(11, 12, 9)");
  await expect(bench.result).toContainText("use tft");
  await page.locator("#library").selectOption("tft");
  await expect(bench.result).toHaveText("21");
});

test("the keyboard leaves the editor, rolls and changes tabs", async ({ page, bench }) => {
  await bench.editor.press("Tab");
  await expect(page.locator("#prompt")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByLabel("Seed")).not.toHaveValue("7");
  await page.getByRole("tab", { name: "Roll and odds" }).press("ArrowRight");
  await expect(page.locator("#what-if")).toBeVisible();
});

test("nothing runs off the side of a phone", async ({ page, bench }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await bench.menu("examples", "Homebrew");
  await expect(bench.row("64").first()).toHaveText("1.00%");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
