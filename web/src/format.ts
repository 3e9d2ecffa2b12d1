/**
 * How a script is stored and linked. Both hold the same versioned record, and every later release
 * must open every earlier version.
 */

import type { Script } from "./protocol";

const VERSION = 1;
/** A link's fragment is this, and then the record as gzipped JSON in URL-safe base 64. */
const LINK_PREFIX = "#script=";
/** The engine reads no larger file. */
export const LARGEST_SCRIPT = 16 << 20;

/** Its message is meant for the user. */
export class Unreadable extends Error {}

/** A script's name without its ending. */
export function stemOf(name: string): string {
  return name.replace(/\.toad$/i, "");
}

export function encode({ name, text, library, world }: Script): string {
  return JSON.stringify({ version: VERSION, name, text, library, world });
}

export function decode(json: string): Script {
  const { version, name, text, library, world } = JSON.parse(json) as Record<string, unknown>;
  if (typeof version === "number" && version > VERSION) {
    throw new Unreadable("This link was made by a newer workbench. Reload the page to update.");
  }
  const fields = [name, text, library, world];
  if (version !== VERSION || !fields.every((field) => typeof field === "string")) {
    throw new Error("not a script");
  }
  return { name, text, library, world } as Script;
}

export async function toFragment(script: Script): Promise<string> {
  const packed = new Blob([encode(script)]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return LINK_PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Gzip's checksum catches a link that was cut short or altered. */
export async function fromFragment(fragment: string): Promise<Script> {
  try {
    if (!fragment.startsWith(LINK_PREFIX)) throw new Error("not a link to a script");
    const base64 = fragment.slice(LINK_PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return decode(await readAll(unpacked));
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    throw new Unreadable(
      "This link is damaged: part of it was probably cut off when it was copied. " +
        "Ask for the whole link, or for the .toad file. Your own scripts are untouched.",
    );
  }
}

async function readAll(stream: ReadableStream<Uint8Array<ArrayBuffer>>): Promise<string> {
  const reader = stream.getReader();
  const chunks = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > LARGEST_SCRIPT) throw new Unreadable("This link holds a script of over 16 MB.");
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}
