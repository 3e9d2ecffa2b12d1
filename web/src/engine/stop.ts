/** The Stop button, which appears when work that the user can see takes long. */

import { find } from "../ui/dom";
import { Engine } from "./engine";

/** Work that ends sooner than this, in milliseconds, needs no Stop button and no word. */
export const PATIENCE = 400;

const engines: Engine[] = [];
let timer: number | undefined;

function offerStop(): void {
  // One piece of work often follows another at once, and the button should not blink between them.
  setTimeout(() => {
    if (engines.some((engine) => engine.busy)) {
      timer ??= setTimeout(() => (find("stop").hidden = false), PATIENCE);
      return;
    }
    clearTimeout(timer);
    timer = undefined;
    find("stop").hidden = true;
  });
}

export function stoppableEngine(): Engine {
  const engine = new Engine(offerStop);
  engines.push(engine);
  return engine;
}

export function stopAll(): void {
  engines.filter((engine) => engine.busy).forEach((engine) => engine.stop());
}

/** Calls `meanwhile` only if the work is slow, so that typing does not make old answers flicker. */
export function slowly<T>(
  work: Promise<T>,
  signal: AbortSignal,
  meanwhile: () => void,
): Promise<T> {
  const timer = setTimeout(() => signal.aborted || meanwhile(), PATIENCE);
  return work.finally(() => clearTimeout(timer));
}
