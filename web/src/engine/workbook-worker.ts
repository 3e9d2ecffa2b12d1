/** Reads one workbook. It answers with bytes, with problems as JSON, or with null if it broke down. */

import init, { read } from "../../generated/workbook.js";
import moduleUrl from "../../generated/workbook_bg.wasm?url";

addEventListener("message", async ({ data }: MessageEvent<Uint8Array>) => {
  try {
    await init({ module_or_path: moduleUrl });
    postMessage(read(data));
  } catch (error) {
    postMessage(typeof error === "string" ? error : null);
  }
});
