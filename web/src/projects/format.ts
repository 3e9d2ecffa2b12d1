/**
 * How a project is stored and linked. Both hold the same versioned record, and every later release
 * must open every earlier version.
 */

import { isSeed, newProject, stemOf, type Project } from "./project";

const VERSION = 2;
/** A link's fragment is this, and then the record as gzipped JSON in URL-safe base 64. */
const LINK_PREFIX = "#script=";
/** The engine reads no larger file. */
export const LARGEST_SCRIPT = 16 << 20;

/** Its message is meant for the user. */
export class Unreadable extends Error {}

type Reader<T> = (value: unknown) => T;

function sure<T>(value: unknown, isRight: boolean): T {
  if (!isRight) throw new Error("not a project");
  return value as T;
}

const text: Reader<string> = (value) => sure(value, typeof value === "string");
const flag: Reader<boolean> = (value) => sure(value, typeof value === "boolean");

function list<T>(item: Reader<T>): Reader<T[]> {
  return (value) => sure<unknown[]>(value, Array.isArray(value)).map(item);
}

const pair: Reader<[string, string]> = (value) => sure(value, list(text)(value).length === 2);

function record<T>(fields: { [K in keyof T]: Reader<T[K]> }): Reader<T> {
  return (value) => {
    const read = Object.entries<Reader<unknown>>(fields).map(([key, field]) => [
      key,
      field((value as Record<string, unknown>)[key]),
    ]);
    return Object.fromEntries(read) as T;
  };
}

const version1 = record({ name: text, text, library: text, world: text });
const version2 = record<Project>({
  name: text,
  files: list(record({ name: text, text })),
  main: text,
  library: text,
  world: text,
  options: list(pair),
  seed: (value) => sure(value, isSeed(text(value))),
  comparisons: list(text),
  talk: record({
    campaign: text,
    basis: text,
    earlier: list(pair),
    log: list(record({ asked: text, answer: text, failed: flag })),
  }),
});

export function encode(project: Project): string {
  return JSON.stringify({ version: VERSION, ...version2(project) });
}

/** Reads a record of any version so far, as `JSON.parse` gave it. */
export function fromRecord(stored: { version?: unknown }): Project {
  if (typeof stored.version === "number" && stored.version > VERSION) {
    throw new Unreadable("This was made by a newer workbench. Reload the page to update.");
  }
  if (stored.version === 1) {
    const { name, text, library, world } = version1(stored);
    const files = [{ name: `${stemOf(name)}.toad`, text }];
    return tidied({ ...newProject(stemOf(name), files), library, world });
  }
  const project = version2(sure(stored, stored.version === VERSION));
  const names = new Set(project.files.map(({ name }) => name));
  return tidied(sure(project, names.size === project.files.length && names.has(project.main)));
}

/** The editor counts a line break as one character, and so must the engine. */
function tidied(project: Project): Project {
  const files = project.files.map(({ name, text }) => ({
    name,
    text: text.replace(/\r\n?/g, "\n"),
  }));
  return { ...project, files };
}

export function decode(json: string): Project {
  return fromRecord(JSON.parse(json));
}

export async function toFragment(project: Project): Promise<string> {
  const packed = new Blob([encode(project)]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gzip's checksum catches a link that was cut short or altered. */
export async function fromFragment(fragment: string): Promise<Project> {
  try {
    if (!fragment.startsWith(LINK_PREFIX)) throw new Error("not a link to a project");
    const base64 = fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return decode(await readAll(unpacked));
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable(
      "This link is damaged: part of it was probably cut off when it was copied. " +
        "Ask for the whole link, or for the saved file. Your own projects are untouched.",
    );
  }
}

async function readAll(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> {
  const reader = stream.getReader();
  const chunks = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > LARGEST_SCRIPT) throw new Unreadable("This link holds a project of over 16 MB.");
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}
