/** The balance report: a verdict on each piece of homebrew, and the figures behind it. */

import type { Appraisal, Bench } from "../engine/protocol";
import { slowly } from "../engine/stop";
import { stemOf } from "../projects/project";
import { columnsIn, fill, make, muted, sentence } from "../ui/dom";
import { problemList } from "../ui/problems";
import type { OddsPanel, Surroundings } from "./odds-panel";
import { chartView } from "./odds-view";

function verdicts({ kinds }: Appraisal): HTMLElement {
  const homebrew = kinds.flatMap(({ entries }) => entries.filter((entry) => entry.homebrew));
  const items = homebrew.map(({ name, verdict, summary }) => {
    const head = make("p", "", make("b", "", name), make("span", `tag ${verdict}`, verdict));
    return make("li", "", head, make("p", "", ...sentence(summary)));
  });
  return make("ul", "verdicts", ...items);
}

export async function showBalance(
  panel: OddsPanel,
  { engine, reveal }: Surroundings,
  project: Bench,
  kind: string,
  signal: AbortSignal,
): Promise<void> {
  const [{ element }, bar] = [panel, make("progress", "")];
  const question = { request: kind ? { kind } : {}, pixels: element.clientWidth };
  const onProgress = (done: number): unknown => (bar.value = done);
  const work = engine.ask("balance", { ...project, width: columnsIn(element) }, question, {
    signal,
    onProgress,
  });
  const reply = await slowly(work, signal, () =>
    panel.say("Trying each entry under the real rules…", bar),
  );
  if (!("ok" in reply)) return fill(element, problemList(reply.problems, reveal));
  const [{ chart, text, warnings }, appraisal] = reply.ok;
  const report = make(
    "details",
    "",
    make("summary", "", "The figures, and what they leave out"),
    make("pre", "report", text),
  );
  fill(
    element,
    verdicts(appraisal),
    ...appraisal.notes.map(muted),
    problemList(warnings, reveal),
    chart && chartView(chart, `${stemOf(project.main)} balance`),
    report,
  );
}
