/** Homebrew made with forms, and played at the prompt. */

import { Bench, expect, test } from "./bench";

const EFFECTS = ["Little", "Good", "Average", "Intense", "Terrific", "Excellent"];

test("a spell and a world are made, weighed, played and sent to a friend", async ({
  page,
  browser,
  bench,
}) => {
  test.slow();
  const { dialog } = bench;
  await bench.menu("add", "New spell");
  await dialog.getByLabel("Name", { exact: true }).fill("Doom Bolt");
  await dialog.getByLabel("Schools", { exact: true }).selectOption("Bar Brawling");
  await dialog.getByLabel("Toll", { exact: true }).fill("1");
  await dialog.getByLabel("Damage type", { exact: true }).selectOption("Cold");
  for (const [at, effect] of EFFECTS.entries())
    await dialog.getByLabel(`Lgaite ${effect}`, { exact: true }).fill(String(100 * (at + 1)));
  await expect(dialog.locator(".sheet")).toContainText("600");
  await expect(dialog.locator(".chart")).toBeVisible();
  await bench.button("Add to the script").click();
  await expect(bench.editor).toContainText("lgaite: 100/200/300/400/500/600");

  await bench.button("Is it fair?").click();
  const verdict = bench.study.locator(".verdicts li", { hasText: "Doom Bolt" });
  await expect(verdict.locator(".tag")).toHaveText("strong", { timeout: 200_000 });

  await bench.tab("Roll and odds");
  await bench.menu("add", "New world");
  await dialog.getByLabel("Name", { exact: true }).fill("Grim Vale");
  await dialog.locator("summary", { hasText: /^Spell/ }).click();
  await bench.button("Tick no spell").click();
  await dialog.getByLabel("Doom Bolt").check();
  await bench.button("Add to the script").click();
  await expect(page.locator("#world")).toHaveValue("Grim Vale");
  expect(await bench.say("spell.all().map(fn(it) => it.name)")).toBe('["Doom Bolt"]');

  await bench.say(":seed 1");
  await bench.button("Fight…").click();
  await dialog.getByLabel("The other side").selectOption("Orc Guard");
  await bench.button("Start the fight").click();
  await expect(page.getByRole("log")).toContainText(/Round 1[\s\S]*Olga, Doom Bolt/);
  const state = await bench.say("bout");

  const friend = new Bench(await browser.newPage());
  await friend.page.goto(await bench.link());
  await expect(friend.page.locator("#world")).toHaveValue("Grim Vale");
  expect(await friend.say("bout")).toContain(state.split("\n")[0]);
  await friend.page.close();
});

test("an entry is edited without disturbing its comments or code", async ({ page, bench }) => {
  const script =
    'use toad\n# Mine.\nspell "Nip" {\n  schools: ["Chanting"]  # for now\n  difficulty: -5\n  toll: 1 + 1\n}\n';
  await bench.write(script.replace("use toad", 'use toad\nskill "Chanting" { formula: KIDS5 }'));
  const before = await bench.text();
  await bench.tab("Browse");
  await page.locator("#entries summary", { hasText: /^Nip/ }).click();
  await bench.button("Edit").click();
  const difficulty = bench.dialog.getByLabel("Difficulty", { exact: true });
  await difficulty.fill("hard");
  await bench.button("Save changes").click();
  await expect(bench.dialog.locator(".problem.error")).toContainText("hard");
  await difficulty.fill("-20");
  await bench.button("Save changes").click();
  await expect.poll(() => bench.text()).toBe(before.replace("-5", "-20"));
});

test("a character's form counts the effort that is left", async ({ bench }) => {
  await bench.menu("add", "New character");
  await bench.dialog.getByLabel("Name", { exact: true }).fill("Wat");
  const budget = bench.dialog.locator(".budget", { hasText: "Effort left" }).locator("b");
  const before = await budget.innerText();
  await bench.dialog.getByLabel("Skills", { exact: true }).selectOption("Bar Brawling");
  await bench.dialog.getByRole("textbox", { name: "Bar Brawling" }).fill("20");
  await expect(bench.dialog.locator(".sheet")).toContainText("Bar Brawling");
  expect(Number(await budget.innerText())).toBeLessThan(Number(before));
});

test("the prompt keeps its names, history and undo for another day", async ({ page, bench }) => {
  await bench.say("let gold = 10");
  await bench.say("fn spend(n) => n - 3");
  await bench.say("gold = spend(gold)");
  expect(await bench.say("gold = glod")).toContain("Did you mean gold?");
  await page.reload();
  await bench.write("# another script");
  await page.locator("#prompt").press("ArrowUp");
  await page.locator("#prompt").press("ArrowUp");
  await expect(page.locator("#prompt")).toHaveValue("gold = spend(gold)");
  await bench.say("gold = spend(gold)");
  await bench.say(":undo 2");
  expect(await bench.say("gold")).toBe("10");
  expect(await bench.say(":save mine")).toContain("Saved mine.toad");
  await bench.button("mine.toad").click();
  await expect(bench.editor).toContainText("fn spend(n) => n - 3");
});

test("a fight is played round by round, and resumed", async ({ page, bench }) => {
  await bench.say('let f = skirmish([character("Orc Commander")], [character("Orc Guard")])');
  await bench.say(":dice 45, 62");
  await bench.say("f = next_round(f)");
  const shown = await bench.say("f");
  expect(shown).toContain("Orc Guard");
  await page.reload();
  expect(await bench.say("f")).toBe(shown);
  await bench.button("Next round").click();
  await expect(page.locator("#prompt-log .asked").last()).toHaveText("f = next_round(f)");
  await expect.poll(async () => (await bench.kept()).talk.log.length).toBe(6);
  expect(await bench.say("f.rounds")).toBe("2");
});
