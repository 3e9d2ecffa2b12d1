import { expect, test } from "./bench";

test("a slider rewrites its number, and the odds follow", async ({ page, bench }) => {
  await bench.write('let é = "🐸" # note\nlet bonus = 5\nd20 + bonus >= 15');
  await bench.tab("What if");
  const chance = bench.row("true", bench.study).first();
  await expect(chance).toHaveText("55.00%");
  await page.getByRole("slider", { name: "bonus", exact: true }).fill("10");
  await expect(chance).toHaveText("80.00%");
  await page.getByLabel("Value of d20 + bonus >= ?").fill("12");
  await expect(chance).toHaveText("95.00%");
  expect(await bench.text()).toBe('let é = "🐸" # note\nlet bonus = 10\nd20 + bonus >= 12');
});

test("an option of the rules is set without changing them", async ({ page, bench }) => {
  await bench.write("option luck = 2\nd4 + luck");
  await bench.tab("What if");
  await page.getByText("Options of the rules").click();
  await page.locator("#sliders details").getByLabel("Value of luck").fill("10");
  await expect(bench.study.locator("caption")).toContainText("mean 12.5");
  await bench.tab("Roll and odds");
  await bench.button("Remove set luck = 10").click();
  await expect(bench.odds.locator("caption")).toContainText("mean 4.5");
});

test("a number becomes a curve, with its break-even", async ({ page, bench }) => {
  await bench.write("let bonus = 5\nd20 + bonus >= 15");
  await bench.tab("What if");
  await bench.button("Curve over bonus").click();
  await expect(bench.study.locator(".report")).toContainText(/10 +80\.00%/);
  expect(await bench.chart(bench.study)).toContain("bonus");
  await page.getByLabel("Break-even").check();
  await page.getByLabel("Where does it reach").fill("70");
  await expect(bench.study).toContainText("bonus = 8");
});

test("what matters ranks a character's numbers", async ({ page, bench }) => {
  await bench.tab("What if");
  await page.getByLabel("What matters").check();
  await expect(bench.study.locator(".report")).toContainText(/Bar Brawling.*\+10[\s\S]*mus.*\+4/);
});

test("a script with a choice is a click from its best play", async ({ page, bench }) => {
  await bench.write('let first = d6\nif choose(["keep", "again"]) == "keep" { first } else { d6 }');
  await bench.button("Find the best play").click();
  await expect(bench.study.locator("caption")).toContainText("mean 4.25");
  await expect(bench.study.locator(".report")).toContainText("again");
  await page.getByLabel("aims for").selectOption("lowest");
  await expect(bench.study.locator("caption")).toContainText("mean 2.75");
  await page.getByLabel("Odds", { exact: true }).check();
  await expect(bench.study.locator("caption")).toContainText("mean 2.75");
});
