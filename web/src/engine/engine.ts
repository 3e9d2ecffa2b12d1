/** The engine in a worker. Stopping ends the worker, so nothing that a script does can resist it. */

import moduleUrl from "../../generated/engine_bg.wasm?url";
import type { Actions, Bench, FromWorker, Reply, ToWorker } from "./protocol";

/** Work that nobody waits for gets this many milliseconds, as ending its worker costs more. */
const GRACE = 150;

/** Compiled once for all workers. Some static hosts serve it under a type that streaming refuses. */
const compiled: Promise<WebAssembly.Module> = WebAssembly.compileStreaming(fetch(moduleUrl)).catch(
  async () => WebAssembly.compile(await (await fetch(moduleUrl)).arrayBuffer()),
);

export interface Extras {
  /** Once this is aborted the work is dropped, and its promise never settles. */
  signal?: AbortSignal;
  bytes?: Uint8Array;
  onPrint?: (text: string) => void;
  onProgress?: (done: number) => void;
}

interface Job extends Extras {
  request: string;
  finish: (reply: Reply<never>) => void;
}

export function failure(code: string, message: string, help: string | null): Reply<never> {
  return { problems: [{ severity: "error", code, message, help, place: null }] };
}

export function hasProblem(reply: Reply<unknown>, ...codes: string[]): boolean {
  return "problems" in reply && reply.problems.some(({ code }) => codes.includes(code));
}

const STOPPED = failure("stopped", "Stopped at your request.", null);

function crashed(cause: string): Reply<never> {
  if (/call stack|recursion/i.test(cause)) {
    const help =
      "A browser allows several hundred calls inside one another, and the toad command 10,000. " +
      "If a function here calls itself that often on purpose, write it as a loop.";
    return failure("too-deep", "The calls here go too deep for a browser.", help);
  }
  const help = "The script may need more memory than this browser allows. Your text is safe.";
  return failure("crash", "The engine could not finish.", help);
}

export class Engine {
  private worker?: Worker;
  private jobs: Job[] = [];

  /** `onChange` hears whenever the engine may have become busy or idle. */
  constructor(private readonly onChange: () => void = () => {}) {}

  get busy(): boolean {
    return this.jobs.length > 0;
  }

  ask<A extends keyof Actions>(
    action: A,
    bench: Bench,
    details: Actions[A][0],
    extras: Extras = {},
  ): Promise<Reply<Actions[A][1]>> {
    return new Promise((settle) => {
      const { signal } = extras;
      if (signal?.aborted) return;
      const abandon = (): void => this.abandon(job);
      const finish = (reply: Reply<never>): void => {
        signal?.removeEventListener("abort", abandon);
        if (!signal?.aborted) settle(reply);
      };
      const request = JSON.stringify({ bench, action: { [action]: details } });
      const job = { ...extras, request, finish };
      signal?.addEventListener("abort", abandon);
      this.jobs.push(job);
      if (this.jobs.length === 1) void this.begin();
      this.onChange();
    });
  }

  /** Ends every request that is waiting or under way, and frees the worker's memory. */
  stop(): void {
    this.discardWorker();
    for (const job of this.jobs.splice(0)) job.finish(STOPPED);
    this.onChange();
  }

  private abandon(job: Job): void {
    this.jobs = this.jobs.filter((other, index) => other !== job || index === 0);
    setTimeout(() => {
      if (this.jobs[0] !== job) return;
      this.discardWorker();
      this.end(STOPPED);
    }, GRACE);
  }

  private async begin(): Promise<void> {
    const job = this.jobs[0];
    const module = await compiled.catch(() => undefined);
    if (!job || job !== this.jobs[0]) return;
    if (!module) {
      const help = "Check your connection, and reload the page.";
      return this.end(failure("no-engine", "The engine could not be loaded.", help));
    }
    this.worker ??= this.startWorker(module);
    const { request, bytes = new Uint8Array() } = job;
    this.worker.postMessage({ request, bytes } satisfies ToWorker);
  }

  private startWorker(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const hear = (message: FromWorker): void => {
      if (worker !== this.worker) return;
      const listener = this.jobs[0]?.signal?.aborted ? undefined : this.jobs[0];
      if ("printed" in message) return listener?.onPrint?.(message.printed);
      if ("progress" in message) return listener?.onProgress?.(message.progress);
      if ("reply" in message) return this.end(JSON.parse(message.reply) as Reply<never>);
      this.discardWorker();
      this.end(crashed(message.crash));
    };
    worker.addEventListener("message", (event: MessageEvent<FromWorker>) => hear(event.data));
    worker.addEventListener("error", (event) => hear({ crash: event.message }));
    worker.postMessage({ module } satisfies ToWorker);
    return worker;
  }

  private end(reply: Reply<never>): void {
    this.jobs.shift()?.finish(reply);
    if (this.busy) void this.begin();
    this.onChange();
  }

  private discardWorker(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}
