/** The reader of Excel and OpenDocument files, which is fetched only when one is imported. */

import { failure } from "./engine";
import type { Reply } from "./protocol";

/** Gives the workbook in the form that the engine's `import` takes. */
export function readWorkbook(bytes: Uint8Array): Promise<Reply<Uint8Array>> {
  const worker = new Worker(new URL("./workbook-worker.ts", import.meta.url), { type: "module" });
  const help =
    "The reader is fetched the first time that it is needed, so check your connection. Or save the sheet as CSV.";
  const lost = failure("no-reader", "This workbook could not be read.", help);
  const reply = new Promise<Reply<Uint8Array>>((settle) => {
    worker.addEventListener("message", ({ data }: MessageEvent<Uint8Array | string | null>) => {
      settle(
        data instanceof Uint8Array
          ? { ok: data }
          : data === null
            ? lost
            : { problems: JSON.parse(data) },
      );
    });
    worker.addEventListener("error", () => settle(lost));
  });
  worker.postMessage(bytes);
  return reply.finally(() => worker.terminate());
}
