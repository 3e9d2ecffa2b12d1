/**
 * Prints the size of the download, and the time of each odds workload in Chromium as a ratio to the
 * native command. Run it as `web/test --config tests/speed.config.ts`, after a release build.
 */

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { firstDownload } from "./bench";

const RUNS = 7;
const WORKLOADS = "../benches/odds";
const TOAD = "../target/release/toad";

function native(...args: string[]): { ms: number; output: string } {
  const runs = Array.from({ length: RUNS }, () => {
    const start = performance.now();
    const output = execFileSync(TOAD, args, { encoding: "utf8" }).trim();
    return { ms: performance.now() - start, output };
  });
  return runs.reduce((best, run) => (run.ms < best.ms ? run : best));
}

test("the download and the odds workloads", async ({ page }) => {
  const files = firstDownload();
  const size = (pack: (file: Buffer) => Buffer): string =>
    (files.reduce((sum, file) => sum + pack(file).length, 0) / 1e6).toFixed(2);
  console.log(
    `Download: ${size(gzipSync)} MB with gzip, ${size(brotliCompressSync)} MB with Brotli\n`,
  );

  const started = page.waitForEvent("worker");
  await page.goto("/");
  const address = (await started).url();
  await expect(page.locator("#odds table")).toBeVisible();
  const wasm = `assets/${readdirSync("dist/assets").find((name) => /^engine.*wasm$/.test(name))}`;

  console.log("| Workload | The command | Chromium | Ratio |\n|---|--:|--:|--:|");
  for (const name of readdirSync(WORKLOADS).filter((file) => file.endsWith(".toad"))) {
    const text = readFileSync(`${WORKLOADS}/${name}`, "utf8");
    const settings = { library: "", world: "", options: [], seed: "1", width: 80 };
    const bench = { files: [{ name, text }], main: name, ...settings };
    const request = JSON.stringify({ bench, action: { roll: { sampled: false } } });
    const browser = await page.evaluate(
      async ([address, wasm, request, runs]) => {
        const worker = new Worker(address, { type: "module" });
        worker.postMessage({ module: await WebAssembly.compileStreaming(fetch(wasm)) });
        let best = { ms: Infinity, output: "" };
        for (let run = 0; run < runs; run++) {
          const start = performance.now();
          worker.postMessage({ request, bytes: new Uint8Array() });
          const { data } = await new Promise<MessageEvent>((hear) => {
            // Longer work tells of its progress first.
            worker.onmessage = (message) => {
              if ("reply" in message.data) hear(message);
            };
          });
          const ms = performance.now() - start;
          if (ms < best.ms) best = { ms, output: JSON.parse(data.reply).ok.value };
        }
        worker.terminate();
        return best;
      },
      [address, wasm, request, RUNS] as const,
    );
    const command = native("run", `${WORKLOADS}/${name}`);
    expect(browser.output).toBe(command.output);
    const cells = [
      `${command.ms.toFixed(1)} ms`,
      `${browser.ms.toFixed(1)} ms`,
      `${(browser.ms / command.ms).toFixed(1)}×`,
    ];
    console.log(`| \`${name.replace(".toad", "")}\` | ${cells.join(" | ")} |`);
  }
});
