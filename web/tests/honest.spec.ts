/** The page shows what is so: the right numbers, the latest text, and nothing stale. */

import { Bench, expect, test, toad } from "./bench";

test("a comparison rolls the script's names anew", async ({ bench }) => {
  await bench.write("let roll = d20\nroll + 5 >= 15");
  await bench.ask("Compare with", "roll + 7 >= 15");
  const chances = bench.odds.locator("tr:has(th:text-is('true')) td:nth-of-type(2)");
  await expect(chances).toHaveText(["55.00%", "65.00%"]);
});

test("the prompt knows the roll that is on screen", async ({ page, bench }) => {
  await bench.menu("examples", "Homebrew");
  const shown = async (): Promise<string | undefined> =>
    /and rolls (\d+)/.exec(await bench.printed.innerText())?.[1];
  await expect.poll(shown).toBeDefined();
  const first = await shown();
  expect([await bench.say("frost.roll"), await bench.say("frost.roll")]).toEqual([first, first]);
  await page.getByLabel("Seed").fill("8");
  await expect.poll(async () => [first, undefined].includes(await shown())).toBe(false);
  expect(await bench.say("frost.roll")).toBe(await shown());
});

test("Enter ends a line even when completions are on offer", async ({ page, bench }) => {
  await bench.button("New").click();
  await bench.editor.pressSequentially("use toad");
  await expect(page.locator(".cm-tooltip-autocomplete")).toBeVisible();
  await page.waitForTimeout(200);
  await page.keyboard.type("\n3d6");
  expect(await bench.text()).toBe("use toad\n3d6");
});

test("lines are indented, and a closing brace is not doubled", async ({ bench }) => {
  await bench.button("New").click();
  await bench.editor.pressSequentially("if true {\nif true {\n1\n}\n}\n2");
  expect(await bench.text()).toBe("if true {\n  if true {\n    1\n  }\n}\n2");
});

test("very many outcomes do not freeze the page", async ({ page, bench }) => {
  const elements = (): Promise<number> => page.locator("#play *").count();
  await bench.write("repeat(4, d20)");
  await expect(bench.odds.locator(".report")).toContainText("160,000");
  expect(await elements()).toBeLessThan(500);
  await bench.write("repeat(40, d100)");
  await bench.button("Sample instead").click();
  await expect(bench.odds).toContainText("few come up twice");
  expect(await elements()).toBeLessThan(500);
});

test("Save, Share and Delete use what another tab has written", async ({ context, bench }) => {
  const other = new Bench(await context.newPage());
  await other.page.goto("/");
  await other.write("111");
  await expect(bench.result).toHaveText("111");
  expect((await bench.download("Save")).text).toBe("111");

  await other.write("222");
  await expect(bench.result).toHaveText("222");
  const link = await bench.link();
  await other.write("333");
  await expect(bench.result).toHaveText("333");
  await bench.menu("project", "Delete this project");
  await bench.notice.getByRole("button", { name: "Undo" }).click();
  await expect(bench.result).toHaveText("333");
  await bench.page.goto(link);
  await expect(bench.result).toHaveText("222");
});

test("Save and Open keep the world and the library", async ({ page, bench }) => {
  await bench.write('option luck = 1\nworld "W" { set luck = 5 }\nluck + skill_points(11, 12, 9)');
  await page.locator("#library").selectOption("tft");
  await page.locator("#world").selectOption("W");
  await expect(bench.result).toHaveText("26");
  const saved = await bench.download("Save");
  await bench.menu("project", "Delete this project");
  await expect(bench.printed).toContainText("Olga");
  await bench.open(saved);
  await expect(bench.result).toHaveText("26");
});

test("New and Open always make a project, and Rename refuses a name in use", async ({ bench }) => {
  await bench.button("New").click();
  await bench.menu("project", "Rename this project…");
  await bench.answer("Welcome");
  await expect(bench.dialog).toContainText("Another project is called Welcome.");
  await bench.answer("mine");
  await bench.button("New").click();
  await bench.write("1 + 1");
  await bench.open({ name: "copy.toad", buffer: Buffer.from("1 + 1") });
  await expect(bench.page.locator("#project")).toHaveText("copy");
  expect(await bench.projects()).toEqual(["welcome", "mine", "untitled", "copy"]);
});

test("a link is withdrawn once the project changes", async ({ bench }) => {
  await bench.link();
  await expect(bench.notice).toContainText("holds the whole project");
  await bench.write("d8");
  await expect(bench.notice).toBeHidden();
});

for (const [what, ending] of [
  ["uses `given`", "let x = d6\ngiven x > 2\nx"],
  ["fails as it runs", "[1][d6 + 5]"],
]) {
  test(`a script that ${what} has its worlds, Browse and a book`, async ({ page, bench }) => {
    await bench.write(`kind pet {}\npet "Newt" {}\nworld "Pond" {}\n${ending}`);
    await expect(page.locator("#world option")).toHaveText(["No world", "Pond"]);
    await bench.tab("Browse");
    await expect(page.locator("#entries summary b")).toHaveText(["Newt", "Pond"]);
    const book = await bench.download(() => bench.menu("export", "Book of the homebrew alone"));
    expect([book.text.includes("Newt"), book.text.includes("Olga")]).toEqual([true, false]);
  });
}

test("a skill and a spell of one name are both in Browse", async ({ page, bench }) => {
  await bench.write(
    'use toad\nskill "Zorch" { formula: KIDS5 }\nspell "Zorch" { schools: ["Zorch"] }',
  );
  await bench.tab("Browse");
  await page.getByLabel("Search").fill("zorch");
  await expect(page.locator("#entries .tag:not(.yours)")).toHaveText(["skill", "spell"]);
});

test("odds in a script that are too large get an offer to sample", async ({ page, bench }) => {
  await bench.write("odds(d(10 ^ 12) mod 7 == d(10 ^ 12) mod 5)");
  await expect(bench.odds).toContainText("too many outcomes");
  await expect(page.locator("#play")).not.toContainText("toad ");
  await bench.button("Sample instead").click();
  await expect(bench.row("true").first()).toHaveText(/^1[34]\./);
});

test("a legend names the rolls, and a slip in one keeps the chart", async ({ page, bench }) => {
  await expect(bench.row("Failure").first()).toBeVisible();
  await expect(page.getByLabel("Compare with")).toBeInViewport({ ratio: 1 });
  await bench.write("4d6kh3");
  await bench.ask("Compare with", "3d6");
  await bench.ask("Compare with", "3d6 + bonsu");
  await expect(page.locator("#compared .refused")).toContainText("bonsu");
  const chart = await bench.chart(bench.odds);
  expect([">4d6kh3", ">3d6", ".toad"].map((it) => chart.includes(it))).toEqual([true, true, false]);
});

test("arrowing through the examples stores none of them", async ({ page, bench }) => {
  await page.locator("#examples").press("Enter");
  await expect(page.getByRole("menuitem").first()).toBeFocused();
  for (const key of ["ArrowDown", "ArrowDown", "Escape"]) await page.keyboard.press(key);
  expect(await bench.projects()).toEqual(["welcome"]);
});

test("Explain drops the old script while a new one runs", async ({ page, bench }) => {
  await bench.tab("Explain");
  await expect(page.locator("#explain")).toContainText("VMMRD5");
  await bench.write("while true {}");
  await expect(page.locator("#explain")).toHaveText("Running…");
});

test("a seed of 20 digits is whole, and pickers show their text", async ({ page, bench }) => {
  const seed = "18446744073709551615";
  await bench.write('world "The Ashen Marches" {}\nd(10 ^ 12)');
  await page.getByLabel("Seed").clear();
  await page.getByLabel("Seed").pressSequentially(seed);
  await expect(bench.result.locator(".value")).toHaveText(toad(["d(10 ^ 12)", "--seed", seed]));
  await page.locator("#world").selectOption("The Ashen Marches");
  for (const id of ["#seed", "#world", "#library"]) {
    const spare = await page.locator(id).evaluate((box: HTMLInputElement | HTMLSelectElement) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      const { fontSize, fontFamily } = getComputedStyle(box);
      pen.font = `${fontSize} ${fontFamily}`;
      const text = "selectedOptions" in box ? box.selectedOptions[0]?.text : box.value;
      return box.clientWidth - pen.measureText(text ?? "").width;
    });
    expect(spare, id).toBeGreaterThan(id === "#seed" ? 15 : 28);
  }
});

test("every example runs, and none charts a raw record", async ({ page, bench }) => {
  test.slow();
  await page.locator("#examples").click();
  await expect(page.getByRole("menuitem").first()).toBeVisible();
  const names = await page.getByRole("menuitem").allTextContents();
  await page.keyboard.press("Escape");
  expect(names.length).toBeGreaterThan(10);
  for (const name of names) {
    await bench.menu("examples", name);
    await expect(bench.odds, name).not.toBeEmpty({ timeout: 120_000 });
    // The odds of a whole party's fight may take minutes, and the page then offers to sample.
    const waiting = name === "Supplement" ? /If it is/ : /Working out|If it is/;
    await expect(bench.odds, name).not.toContainText(waiting, { timeout: 120_000 });
    await expect(page.locator("#play .problem"), name).toHaveCount(0);
    const hasChart = (await bench.odds.locator(".chart").count()) > 0;
    expect(hasChart ? await bench.chart(bench.odds) : "", name).not.toMatch(/>\[?\{ /);
  }
});

test("a deep recursion that ends is not told that it never does", async ({ bench }) => {
  await bench.write("fn f(n) => if n == 0 { 0 } else { 1 + f(n - 1) }\nf(900)");
  await expect(bench.result).toHaveText(/^900$|too deep for a browser/);
  await expect(bench.result).not.toContainText("never");
});
