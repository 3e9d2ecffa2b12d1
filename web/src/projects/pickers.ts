/** The pickers for the library, the world and the seed. */

import { fillSelect, find, type Choice } from "../ui/dom";
import { notify } from "../ui/notice";
import { isSeed, LARGEST_SEED } from "./project";
import type { Projects } from "./projects";
import type { Survey } from "./survey";

declare const LIBRARIES: string[];

/** What is chosen stays on offer even if it is gone, so that its error can be mended. */
function offer(select: HTMLSelectElement, nothing: string, names: string[], chosen: string): void {
  const all = [...new Set(["", ...names, chosen])];
  fillSelect(
    select,
    all.map((name): Choice => [name, name || nothing]),
    chosen,
  );
}

export function connectPickers(projects: Projects, survey: Survey): void {
  const library = find<HTMLSelectElement>("library");
  const world = find<HTMLSelectElement>("world");
  const seed = find<HTMLInputElement>("seed");
  let [ownWorlds, loadedWorlds]: [string[], string[]] = [[], []];
  const offerWorlds = (): void =>
    offer(world, "No world", [...ownWorlds, ...loadedWorlds], projects.current.world);
  const fitSeed = (): void =>
    seed.style.setProperty("--digits", String(Math.max(6, seed.value.length)));

  projects.listen((project, before) => {
    if (!before) [ownWorlds, loadedWorlds] = [[], []];
    offer(library, "As written", LIBRARIES, project.library);
    offerWorlds();
    if (before?.seed !== project.seed) seed.value = project.seed;
    fitSeed();
  });
  survey.listen(({ outlines, catalog }) => {
    ownWorlds = outlines.flatMap(({ worlds }) => worlds.map(([name]) => name));
    // A slip in the script does not take the library's worlds away.
    if ("ok" in catalog) loadedWorlds = catalog.ok.worlds;
    offerWorlds();
  });

  library.addEventListener("change", () => projects.change({ library: library.value }));
  world.addEventListener("change", () => projects.change({ world: world.value }));
  seed.addEventListener("input", () => {
    fitSeed();
    if (isSeed(seed.value.trim())) projects.change({ seed: seed.value.trim() });
  });
  seed.addEventListener("change", () => {
    if (isSeed(seed.value.trim())) return;
    notify(`A seed is a whole number from 0 to ${LARGEST_SEED.toLocaleString("en")}.`);
    seed.value = projects.current.seed;
    fitSeed();
  });
}
