/** Reading a file that the user chose. The engine decodes it, as it does for the command. */

import { Engine } from "./engine";
import { LARGEST_SCRIPT, Unreadable } from "./format";

const engine = new Engine();

export async function decodeFile(file: File): Promise<string> {
  // One byte past the limit is enough for the engine to refuse it.
  const bytes = new Uint8Array(await file.slice(0, LARGEST_SCRIPT + 1).arrayBuffer());
  const script = { name: file.name, text: "", library: "", world: "" };
  const reply = await engine.ask("decode", { ...script, bytes: Array.from(bytes) });
  if ("ok" in reply) return reply.ok;
  const [problem] = reply.problems;
  throw new Unreadable(`${file.name} was not opened. ${problem?.message} ${problem?.help ?? ""}`);
}
