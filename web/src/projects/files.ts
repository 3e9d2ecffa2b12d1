/**
 * A project as files that the command runs too: one script, or a zip of several. Two comments at
 * the end of the script that runs hold the project's settings.
 */

import { Engine } from "../engine/engine";
import type { ScriptFile } from "../engine/protocol";
import { download } from "../ui/dom";
import { inWords } from "../ui/problems";
import { topFile, WELCOME } from "./examples";
import { encode, fromRecord, LARGEST_SCRIPT, Unreadable } from "./format";
import {
  benchOf,
  isSame,
  newProject,
  NO_TALK,
  stemOf,
  textOf,
  withText,
  type Project,
} from "./project";

const COMMAND = "# In a terminal: toad ";
const SETTINGS = "# For the workbench: ";
const FOOT = new RegExp(`\\n(?:${COMMAND}[^\\n]*\\n)?${SETTINGS}(\\{[^\\n]*)(?:\\n|$)`);
const CAMPAIGN = "prompt.campaign";
const TALK = "prompt-history.json";
/** What a system adds to a zip or a folder by itself. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.|Thumbs\.db$|desktop\.ini$)|\/$/i;

const engine = new Engine();

export interface Upload {
  name: string;
  bytes: Uint8Array;
}

/** A word that a shell passes on as it is. */
function shellWord(word: string): string {
  if (/^[\w./=+-]+$/.test(word)) return word;
  const line = word.replace(/\p{Cc}/gu, " ");
  return /["$`\\!%]/.test(line) ? `'${line.replaceAll("'", "'\\''")}'` : `"${line}"`;
}

/** The open script, with the settings under it unless they are those of a new project. */
async function annotated(project: Project): Promise<string> {
  const text = textOf(project);
  const plain = newProject(stemOf(project.main), [{ name: project.main, text }]);
  if (isSame(encode(project), encode(plain)) && !FOOT.test(text)) return text;
  const words = await engine.ask("arguments", benchOf(project), {});
  const command = "ok" in words ? `${COMMAND}${words.ok.map(shellWord).join(" ")}\n` : "";
  const settings = {
    ...JSON.parse(encode(project)),
    files: undefined,
    main: undefined,
    talk: undefined,
  };
  return `${text}\n${command}${SETTINGS}${JSON.stringify(settings)}\n`;
}

export async function save(project: Project): Promise<void> {
  const { files, talk } = withText(project, project.main, await annotated(project));
  if (files.length === 1 && talk.log.length === 0) {
    return download(project.main, "text/plain", files[0]?.text ?? "");
  }
  const { zipSync, strToU8 } = await import("fflate");
  const history = JSON.stringify({ ...talk, campaign: undefined }, null, 2);
  const all = [
    ...files,
    ...(talk.campaign ? [{ name: CAMPAIGN, text: talk.campaign }] : []),
    ...(talk.log.length > 0 ? [{ name: TALK, text: history }] : []),
  ];
  const zip = zipSync(Object.fromEntries(all.map(({ name, text }) => [name, strToU8(text)])));
  download(`${project.name}.zip`, "application/zip", zip as Uint8Array<ArrayBuffer>);
}

/** One byte past the limit is enough for the engine to refuse a file. */
export async function upload(file: File, limit = LARGEST_SCRIPT): Promise<Upload> {
  return { name: file.name, bytes: new Uint8Array(await file.slice(0, limit + 1).arrayBuffer()) };
}

async function decoded({ name, bytes }: Upload): Promise<ScriptFile> {
  const reply = await engine.ask("decode", benchOf(WELCOME), {}, { bytes });
  if ("ok" in reply) return { name, text: reply.ok };
  throw new Unreadable(`${name} was not opened. ${inWords(reply.problems)}`);
}

/** The files in a zip, without the one folder that they may all lie in. */
async function unzipped({ name, bytes }: Upload): Promise<Upload[]> {
  const { unzipSync } = await import("fflate");
  let size = 0;
  const filter = (file: { name: string; originalSize: number }): boolean => {
    size += file.originalSize;
    if (size > LARGEST_SCRIPT) throw new Unreadable(`${name} holds more than 16 MB.`);
    return !CLUTTER.test(file.name);
  };
  try {
    const all = Object.entries(unzipSync(bytes, { filter }));
    const paths = all.map(([path]) => path.replaceAll("\\", "/"));
    const folder = /^[^/]+\//.exec(paths[0] ?? "")?.[0] ?? "";
    const cut = paths.every((path) => path.startsWith(folder)) ? folder.length : 0;
    return all.map(([, bytes], at) => ({ name: paths[at]?.slice(cut) ?? "", bytes }));
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable(`${name} is not a whole zip file of 16 MB or less. Get it again.`);
  }
}

/** The project that some files make, and the names of those among them that it has no use for. */
export async function open(chosen: File[]): Promise<[Project, string[]]> {
  const uploads = await Promise.all(chosen.map((file) => upload(file)));
  const unpack = async (it: Upload): Promise<Upload[]> =>
    /\.zip$/i.test(it.name)
      ? unzipped(it)
      : [{ ...it, name: it.name.replace(/(\.toad)?\.txt$/i, ".toad") }];
  const all = (await Promise.all(uploads.map(unpack))).flat();
  const isWanted = ({ name }: Upload): boolean =>
    /\.toad$/i.test(name) || [CAMPAIGN, TALK].includes(name);
  const read = await Promise.all(all.filter(isWanted).map(decoded));
  const twice = read.find(({ name }, at) => read.findIndex((it) => it.name === name) < at);
  if (twice)
    throw new Unreadable(`Two of these files are called ${twice.name}. Open one at a time.`);
  const scripts = read.filter(({ name }) => /\.toad$/i.test(name));
  if (scripts.length === 0)
    throw new Unreadable("There is no script here. A script's name ends in .toad.");
  const name = /\.zip$/i.test(chosen[0]?.name ?? "") ? chosen[0]?.name.slice(0, -4) : undefined;
  const project = settled(scripts, read, name);
  return [project, all.filter((it) => !isWanted(it)).map((it) => it.name)];
}

/** The scripts with the settings that one of them holds, and with the prompt's files. */
function settled(scripts: ScriptFile[], all: ScriptFile[], zipName?: string): Project {
  const main = scripts.find(({ text }) => FOOT.test(text))?.name ?? topFile(scripts) ?? "";
  const part = (name: string): string => textOf({ files: all, main: name });
  const plain = withText(
    newProject(zipName ?? stemOf(main), scripts, main),
    main,
    part(main).replace(FOOT, ""),
  );
  try {
    const settings = JSON.parse(FOOT.exec(part(main))?.[1] ?? '{"version":2}');
    const talk = { ...NO_TALK, ...JSON.parse(part(TALK) || "{}"), campaign: part(CAMPAIGN) };
    const name = zipName ?? (scripts.length === 1 ? plain.name : (settings.name ?? plain.name));
    return fromRecord({ ...plain, ...settings, name, files: plain.files, main, talk });
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable(
      `The workbench's notes are damaged. Delete the line of ${main} that starts with ` +
        `"${SETTINGS.trim()}", and ${TALK} if there is one, and open it again.`,
    );
  }
}
