/** Puts the workbench together. */

import { Answers } from "./answers";
import { fillSelect, find } from "./dom";
import { Editor } from "./editor";
import { Scripts } from "./scripts";

/** How long typing must pause, in milliseconds, before the script runs again. */
const PAUSE = 250;

declare const LIBRARIES: string[];

const library = find<HTMLSelectElement>("library");
const world = find<HTMLSelectElement>("world");
let pause: number | undefined;

const scripts = new Scripts(open);
const editor = new Editor(find("editor"), () => scripts.current, edit);
const answers = new Answers({
  script: () => scripts.current,
  reveal: (problem) => editor.reveal(problem),
  onWorlds: (names) => offer(world, "No world", names, scripts.current.world),
});

/** What is chosen stays on offer even if it is gone, so that its error can be mended. */
function offer(select: HTMLSelectElement, nothing: string, names: string[], chosen: string): void {
  const all = [...new Set(["", ...names, chosen])];
  if (JSON.stringify(all) === JSON.stringify(Array.from(select.options, ({ value }) => value))) {
    select.value = chosen;
  } else {
    fillSelect(
      select,
      all.map((name) => [name, name || nothing]),
      chosen,
    );
  }
}

function open(): void {
  offer(library, "As written", LIBRARIES, scripts.current.library);
  offer(world, "No world", [], scripts.current.world);
  editor.show(scripts.current.text);
  answers.reset();
}

function edit(text: string): void {
  scripts.change({ text });
  clearTimeout(pause);
  pause = setTimeout(() => answers.edited(), PAUSE);
}

for (const select of [library, world]) {
  select.addEventListener("change", () => {
    scripts.change({ library: library.value, world: world.value });
    editor.recheck();
    answers.edited();
  });
}

addEventListener("keydown", (event) => {
  const action = { Enter: () => answers.roll(), s: () => scripts.save() }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  action();
});

find("dismiss").addEventListener("click", () => (find("notice").hidden = true));
open();
void scripts.followLink();
