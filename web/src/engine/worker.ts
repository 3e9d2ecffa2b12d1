/** Runs the engine off the page's thread, one request at a time. */

import init, { ask } from "../../generated/engine.js";
import type { FromWorker, ToWorker } from "./protocol";

/** More than anyone reads, and little enough that an endless `print` cannot flood the page. */
const MOST_LINES = 2000;
const MOST_CHARACTERS = 200_000;

/** In milliseconds. */
const BETWEEN_PROGRESS = 100;

let lastProgress = 0;
let ready: Promise<unknown> = Promise.resolve();
let room = { lines: 0, characters: 0 };

function send(message: FromWorker): void {
  postMessage(message);
}

Object.assign(globalThis, {
  toadPrint(text: string): void {
    if (room.lines <= 0 || room.characters <= 0) return;
    send({ printed: text.slice(0, room.characters) });
    room = { lines: room.lines - 1, characters: room.characters - text.length };
    if (room.lines <= 0 || room.characters <= 0) send({ printed: "… (the rest is not shown)" });
  },
  toadProgress(progress: number): void {
    if (performance.now() < lastProgress + BETWEEN_PROGRESS) return;
    lastProgress = performance.now();
    send({ progress });
  },
});

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if ("module" in data) {
    ready = init({ module_or_path: data.module });
    return;
  }
  try {
    await ready;
    room = { lines: MOST_LINES, characters: MOST_CHARACTERS };
    send({ reply: ask(data.request, data.bytes) });
  } catch (error) {
    send({ crash: String(error) });
  }
});
