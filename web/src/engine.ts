/** The engine in a worker. Stopping ends the worker, so nothing that a script does can resist it. */

import moduleUrl from "../generated/engine_bg.wasm?url";
import type { Actions, Context, FromWorker, Reply, ToWorker } from "./protocol";

/** Compiled once for all workers. Some static hosts serve it under a type that streaming refuses. */
const compiled: Promise<WebAssembly.Module> = WebAssembly.compileStreaming(fetch(moduleUrl)).catch(
  async () => WebAssembly.compile(await (await fetch(moduleUrl)).arrayBuffer()),
);

interface Job {
  request: string;
  onPrint?: (text: string) => void;
  finish: (reply: Reply<never>) => void;
}

function failure(code: string, message: string, help: string | null): Reply<never> {
  const place = { line: null, from: null, to: null };
  return { problems: [{ severity: "error", code, message, help, ...place }] };
}

const STOPPED = failure("stopped", "Stopped at your request.", null);

function crashed(cause: string): Reply<never> {
  if (/call stack|recursion/i.test(cause)) {
    const help = "A function that calls itself needs a case in which it stops.";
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
    request: Context & Actions[A][0],
    onPrint?: (text: string) => void,
  ): Promise<Reply<Actions[A][1]>> {
    return new Promise((finish) => {
      this.jobs.push({ request: JSON.stringify({ ...request, action }), onPrint, finish });
      if (this.jobs.length === 1) void this.begin();
      this.onChange();
    });
  }

  /** Ends every request that is waiting or under way. */
  stop(): void {
    if (!this.busy) return;
    this.discardWorker();
    for (const job of this.jobs.splice(0)) job.finish(STOPPED);
    this.onChange();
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
    this.worker.postMessage({ request: job.request } satisfies ToWorker);
  }

  private startWorker(module: WebAssembly.Module): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    const hear = (message: FromWorker): void => {
      if (worker !== this.worker) return;
      if ("printed" in message) return this.jobs[0]?.onPrint?.(message.printed);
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
