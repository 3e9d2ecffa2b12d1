// Runs the grammar in the same engine that VS Code highlights with.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { type IGrammar, INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = "toad.tmLanguage.json";

async function load(): Promise<IGrammar> {
  await loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const registry = new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: async () => parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR),
  });
  const grammar = await registry.loadGrammar("source.toad");
  assert.ok(grammar);
  return grammar;
}

const loading = load();

// A line, a word in it, and the start of that word's innermost scope.
const CASES: [string, string, string][] = [
  ["let hp = 4d6kh3 + 2", "4d6kh3", "constant.numeric.dice"],
  ["10d10!>=9cs>=8 + d%", "10d10!>=9cs>=8", "constant.numeric.dice"],
  ["d% + 1", "d%", "constant.numeric.dice"],
  ["d6!=3", "d6", "constant.numeric.dice"],
  ["formula: KIDS5", "KIDS5", "constant.other.formula"],
  ["13% of 69", "13%", "constant.numeric"],
  ["13% of 69", "of", "keyword.operator"],
  ["for n in 1..3 {", "1", "constant.numeric"],
  ["table loot roll d6 {", "roll", "keyword.other"],
  ["table loot roll d6 {", "loot", "entity.name.type"],
  ['skill "Bows" like "Slings" {', "skill", "storage.type"],
  ['skill "Bows" like "Slings" {', "like", "keyword.other"],
  ["fn hurt(who) => who", "hurt", "entity.name.function"],
  ['"hit for {d6} # points"', "d6", "constant.numeric.dice"],
  ['"hit for {d6} # points"', " # points", "string.quoted"],
  ["## Heals.", "## Heals.", "comment.line.documentation"],
  ["{ table: 1 }", "table", "variable.other.property"],
  ["result.mod", "mod", "variable.other.property"],
];

test("words get their scopes", async () => {
  const grammar = await loading;
  for (const [line, word, scope] of CASES) {
    const { tokens } = grammar.tokenizeLine(line, INITIAL);
    const token = tokens.find((it) => line.slice(it.startIndex, it.endIndex) === word);
    assert.ok(token?.scopes.at(-1)?.startsWith(scope), `${word} in ${line}: ${token?.scopes}`);
  }
});

const DICE = [
  "4D6KH3",
  "4df",
  "dF",
  "1_000d6",
  "2d(sides + 1)",
  "d(n)",
  "4d6kh(keep)",
  "4d6ro=1",
  "4dFcs>=-1",
  "d6!>=(n)",
  "3d6!!",
  "4d6min2max5",
  "4d6d1",
];

test("dice are coloured in every spelling, and names are not", async () => {
  const grammar = await loading;
  const dice = (line: string) =>
    grammar
      .tokenizeLine(line, INITIAL)
      .tokens.filter((it) => it.scopes.at(-1)?.startsWith("constant.numeric.dice"))
      .map((it) => line.slice(it.startIndex, it.endIndex));
  for (const term of DICE) {
    assert.deepEqual(dice(`x + ${term} + 1`), [term]);
  }
  assert.deepEqual(dice("(level + 1)d6kh2"), ["d6kh2"]);
  assert.deepEqual(dice("d20_bonus + df + add6 + D(x) + hold(2)"), []);
});

test("every shipped script ends outside its last text", async () => {
  const grammar = await loading;
  const scripts = ["../../stdlib", "../../examples"].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".toad"))
      .map((name) => join(folder, name)),
  );
  assert.ok(scripts.length > 0);
  for (const script of scripts) {
    const lines = readFileSync(script, "utf8").split("\n");
    const end = lines.reduce((state, line) => grammar.tokenizeLine(line, state).ruleStack, INITIAL);
    assert.equal(end.depth, 1, script);
  }
});
