/** The tutorial, followed in the page as docs/workbench.md tells. */

import { readFileSync } from "node:fs";
import { expect, test } from "./bench";

const TUTORIAL = readFileSync("../docs/tutorial.md", "utf8");

/** What the tutorial says that a command prints. */
function printedBy(command: string): string {
  const after = TUTORIAL.split(`$ ${command}\n`)[1];
  if (after === undefined) throw new Error(`the tutorial has no \`${command}\``);
  return after.slice(0, after.search(/\n(\$ |```)/));
}

function file(name: string): [string, string] {
  const text = TUTORIAL.split(`\`\`\`toad file=${name}\n`)[1]?.split("```")[0];
  if (text === undefined) throw new Error(`the tutorial has no ${name}`);
  return [name, text];
}

test("the tutorial gives in the page what it gives in a terminal", async ({ page, bench }) => {
  test.slow();
  await bench.button("New").click();
  await page.getByLabel("Seed").fill("1");
  await bench.write("3d6 + 2");
  await expect(bench.result.locator(".value")).toHaveText("13");
  expect(await bench.say("chance(d20 + 5 >= 15)")).toBe(printedBy("toad 'chance(d20 + 5 >= 15)'"));

  await bench.addFile(...file("tavern.toad"));
  await expect(bench.printed).toHaveText(printedBy("toad tavern.toad --seed 1"));
  await bench.addFile(...file("oops.toad"));
  await expect(bench.result).toContainText("has no row for 5");

  await bench.addFile(...file("olga.toad"));
  await expect(bench.printed).toHaveText(printedBy("toad olga.toad"));
  await bench.say(":dice 41");
  expect(await bench.say("check(56%, defense: 30)")).toContain("Average");
  expect(await bench.say(":odds check(56%, defense: 30).effect")).toContain("43.00%");
  expect(await bench.say(":show character Baaz")).toContain("Baaz");

  await bench.addFile(...file("frost.toad"));
  await bench.addFile(...file("try.toad"));
  await expect(bench.odds.locator("caption")).toContainText("mean 13.44");
  await bench.say(":dice 48, 3, 2");
  const cast = printedBy("toad try.toad --dice 48,3,2").split("\n").slice(0, 2).join("\n");
  expect(await bench.say(":load try.toad")).toContain(cast);

  await bench.addFile(...file("drunk.toad"));
  await expect(bench.printed).toHaveText(printedBy("toad drunk.toad"));
  await bench.addFile(...file("brawl.toad"));
  await expect(bench.printed).toContainText(
    printedBy("toad brawl.toad --seed 1").replace("\n…", ""),
  );
  await bench.addFile(...file("realm.toad"));
  await page.locator("#world").selectOption("Quiet Realm");
  await expect(bench.printed).toHaveText(printedBy("toad realm.toad --world 'Quiet Realm'"));
});
