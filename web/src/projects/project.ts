/** A project: the files on the bench, and all that decides what they show. */

import type { Bench, ScriptFile } from "../engine/protocol";

export interface Exchange {
  asked: string;
  answer: string;
  failed: boolean;
}

/** What was typed at the prompt, and what came of it. */
export interface Talk {
  /** The prompt's names and dice, as the text of a campaign file. Empty before the first input. */
  campaign: string;
  /** A fingerprint of the script and seed whose names the campaign took. */
  basis: string;
  /** The two above as they were before each of the last few inputs, oldest first. */
  earlier: [campaign: string, basis: string][];
  log: Exchange[];
}

export interface Project extends Omit<Bench, "width" | "patience"> {
  name: string;
  comparisons: string[];
  talk: Talk;
}

export const NO_TALK: Talk = { campaign: "", basis: "", earlier: [], log: [] };
export const FIRST_SEED = "7";
export const LARGEST_SEED = 2n ** 64n - 1n;

export function isSeed(text: string): boolean {
  return /^\d{1,20}$/.test(text) && BigInt(text) <= LARGEST_SEED;
}

export function newSeed(): string {
  return String(Math.floor(Math.random() * 1_000_000));
}

/** A file's name without its ending. */
export function stemOf(name: string): string {
  return name.replace(/\.toad$/i, "");
}

export function newProject(
  name: string,
  files: ScriptFile[],
  main = files[0]?.name ?? "",
): Project {
  const choices = { library: "", world: "", options: [], seed: FIRST_SEED, comparisons: [] };
  return { name, files, main, ...choices, talk: NO_TALK };
}

export function benchOf(
  { files, main, library, world, options, seed }: Project,
  width = 80,
): Bench {
  return { files, main, library, world, options, seed, width };
}

export function textOf({ files, main }: Pick<Bench, "files" | "main">, name = main): string {
  return files.find((file) => file.name === name)?.text ?? "";
}

export function withText<T extends Pick<Bench, "files">>(
  project: T,
  name: string,
  text: string,
): T {
  return { ...project, files: project.files.map((it) => (it.name === name ? { name, text } : it)) };
}

/** Some computers do not tell capitals from small letters in the names of files. */
export function isTaken(name: string, names: string[]): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}

/** `stem` and `ending`, with a number between them if that is needed to make the name new. */
export function freeName(stem: string, ending: string, names: string[]): string {
  let name = stem + ending;
  for (let n = 2; isTaken(name, names); n++) name = `${stem} ${n}${ending}`;
  return name;
}

export function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
