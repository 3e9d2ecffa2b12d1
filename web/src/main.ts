/** Puts the workbench together. */

import { Answers } from "./answers/answers";
import { Editor } from "./editor/editor";
import { Forms } from "./forms/forms";
import { Exports } from "./projects/exports";
import { FileTabs } from "./projects/file-tabs";
import { Header } from "./projects/header";
import { connectPickers } from "./projects/pickers";
import { Projects } from "./projects/projects";
import { Survey } from "./projects/survey";
import { Prompt } from "./prompt";
import { find } from "./ui/dom";

const projects = new Projects();
const survey = new Survey(projects);
const editor = new Editor(find("editor"), projects);
const forms = new Forms(projects, survey, new FileTabs(projects), () => answers.ask("balance", ""));
const answers = new Answers(projects, survey, forms, (place) => editor.reveal(place));
const header = new Header(projects, (file) => void forms.importSheet(file));
connectPickers(projects, survey);
new Exports(projects, survey);
new Prompt(projects, survey);

addEventListener("keydown", (event) => {
  const action = { Enter: () => answers.roll(), s: () => header.save() }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog")) return;
  event.preventDefault();
  action();
});

projects.start();
void header.followLink();

// Once the first answer has its turn, the page stores itself. Without that it still works online.
addEventListener("load", () => navigator.serviceWorker?.register("offline.js").catch(() => {}));
