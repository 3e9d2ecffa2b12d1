/** The form that starts a fight. It only types at the prompt, where the fight then goes on. */

import type { Catalog, Shape, Written } from "../engine/protocol";
import type { Exchange } from "../projects/project";
import { entriesOf } from "../projects/survey";
import { Dialog } from "../ui/dialog";
import { fill, make, muted } from "../ui/dom";
import { codeOf, Controls } from "./controls";
import { fieldRow } from "./entry-form";

const FIGHTING = /^(?:let\s+)?(\w+)\s*=\s*(skirmish|next_round)\(/m;
/** The talent without which nobody casts a spell. */
const GIFT = "Supranatural Affinity";

/** Whether the rules in use can play a fight round by round. */
export function hasFights({ kinds }: Catalog): boolean {
  return ["battle", "character"].every((wanted) => kinds.some(({ name }) => name === wanted));
}

/** The input for the latest fight's next round: with the last round's plans, if those worked. */
export function nextRound(log: Exchange[]): string | undefined {
  const last = log.findLast(({ asked }) => FIGHTING.test(asked));
  const [, name, call] = FIGHTING.exec(last?.asked ?? "") ?? [];
  if (!last || (call === "skirmish" && last.failed)) return undefined;
  return call === "next_round" && !last.failed ? last.asked : `${name} = next_round(${name})`;
}

function inputs(sides: Written[][], spell: Written | undefined): string[] {
  const [side = [], foes = []] = sides.map((all) => all.map((it) => `character(${codeOf(it)})`));
  const start = (side: string[]): string =>
    `let bout = skirmish([${side.join(", ")}], [${foes.join(", ")}], log: true)`;
  if (!spell) return [start(side), "bout = next_round(bout)"];
  const name = codeOf(spell);
  const lessons = `["${GIFT}", spell(${name}).schools[1], ${name}]`;
  return [
    `let caster = ${side[0]}\nfor it in ${lessons} { caster = learn(caster, it) }\n${start(side.with(0, "caster"))}`,
    `bout = next_round(bout, plan(bout.side[1], ${name}))`,
  ];
}

export function showFightForm(all: Catalog, type: (lines: string[]) => void): void {
  const kinds = all.kinds.map((it) => ({ ...it, entries: it.entries.filter((it) => it.offered) }));
  const [catalog, complaint] = [{ ...all, kinds }, make("p", "complaint")];
  const newest = (kind: string): Written | undefined => {
    const entry = entriesOf(catalog, kind).findLast(({ file }) => file !== null);
    return entry && { text: entry.name };
  };
  const hero = newest("character");
  const chosen: Record<string, Written | undefined> = {
    side: hero && { list: [hero] },
    spell: newest("spell"),
  };

  const row = (part: string, name: string, shape: Shape, doc = ""): HTMLElement => {
    const field = { name: part, doc, shape, required: false, default: null };
    const set = (value?: Written): void => {
      chosen[part] = value;
      fill(complaint);
    };
    return fieldRow(name, new Controls(catalog).of(field, name, chosen[part], "none", set), doc);
  };
  const start = (): boolean => {
    const sides = [chosen.side, chosen.foes].flatMap((it) => (it && "list" in it ? [it.list] : []));
    if (sides.length < 2) fill(complaint, "Each side needs a fighter.");
    else type(inputs(sides, chosen.spell));
    return sides.length === 2;
  };
  const fighters: Shape = { is: "list", item: { is: "entry", kind: "character" } };
  const taught = "The first of your side learns what it needs for this, and casts it every round.";
  new Dialog("Play a fight", "Start the fight", start).show(
    make(
      "div",
      "fields",
      row("side", "Your side", fighters),
      row("foes", "The other side", fighters),
      row("spell", "Spell to try", { is: "entry", kind: "spell" }, taught),
      make("div", "wide", muted("Everyone else follows their own tactics."), complaint),
    ),
  );
}
