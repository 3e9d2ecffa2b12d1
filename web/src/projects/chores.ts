/** What `toad fmt` and `toad test` do, for the open file. */

import { stoppableEngine } from "../engine/stop";
import { notify } from "../ui/notice";
import { inWords } from "../ui/problems";
import { textOf } from "./project";
import type { Projects } from "./projects";

const engine = stoppableEngine();

export async function tidy(projects: Projects): Promise<void> {
  const [project, { id }] = [projects.latest(), projects];
  const reply = await engine.ask("tidy", projects.bench(), {});
  if (!("ok" in reply)) return notify(`Mend its errors first. ${inWords(reply.problems)}`);
  if (reply.ok === textOf(project)) return notify(`${project.main} is tidy already.`);
  const isUntouched = textOf(projects.latest(), project.main) === textOf(project);
  if (id === projects.id && isUntouched) projects.write(project.main, reply.ok);
}

export async function runTests(projects: Projects): Promise<void> {
  const { main } = projects.latest();
  const reply = await engine.ask("test", projects.bench(), {});
  if (!("ok" in reply)) return notify(`The tests did not run. ${inWords(reply.problems)}`);
  if (reply.ok.length === 0) {
    return notify(`${main} has no tests. One looks like \`test "adds" { assert 1 + 1 == 2 }\`.`);
  }
  const failed = reply.ok.filter(([, faults]) => faults.length > 0);
  const lines = failed.map(([name, faults]) => {
    const place = faults[0]?.place;
    return `"${name}" fails${place ? ` in line ${place.line} of ${place.file}` : ""}. ${inWords(faults)}`;
  });
  const counts = `${reply.ok.length - failed.length} passed, ${failed.length} failed.`;
  notify([counts, ...lines.slice(0, 5)].join("\n"));
}
