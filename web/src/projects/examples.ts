/** The examples that come with the page. */

import type { ScriptFile } from "../engine/protocol";
import { newProject, stemOf, type Project } from "./project";
import welcome from "./welcome.toad?raw";

const FOLDER = "../../../examples/";
const FILES: ScriptFile[] = Object.entries(
  import.meta.glob<string>("../../../examples/**/*.toad", {
    query: "?raw",
    import: "default",
    eager: true,
  }),
).map(([path, text]) => ({ name: path.slice(FOLDER.length), text }));

function isUsedBy(user: ScriptFile, file: ScriptFile): boolean {
  return user.text.includes(`use "${file.name}"`);
}

/** A script with the other examples that it uses. */
function ofScript(script: ScriptFile): Project {
  const folders = FILES.filter((it) => isUsedBy(script, it)).map((it) => it.name.split("/")[0]);
  const used = FILES.filter((it) => folders.includes(it.name.split("/")[0]));
  return newProject(stemOf(script.name), [script, ...used]);
}

/** It opens on a file that no other uses. */
function ofFolder(folder: string): Project {
  const inside = FILES.filter(({ name }) => name.startsWith(`${folder}/`));
  const files = inside.map(({ name, text }) => ({ name: name.slice(folder.length + 1), text }));
  return newProject(folder, files, topFile(files));
}

/** The file that runs if nothing says which: one that no other uses. */
export function topFile(files: ScriptFile[]): string | undefined {
  const tops = files.filter((file) => !files.some((user) => isUsedBy(user, file)));
  return (tops.find(({ name }) => name === "main.toad") ?? tops[0] ?? files[0])?.name;
}

export const WELCOME = newProject("welcome", [{ name: "welcome.toad", text: welcome }]);

export const EXAMPLES: Project[] = [
  WELCOME,
  ...FILES.filter(({ name }) => !name.includes("/")).map(ofScript),
  ...[...new Set(FILES.flatMap(({ name }) => name.split("/").slice(0, -1).slice(0, 1)))].map(
    ofFolder,
  ),
];
