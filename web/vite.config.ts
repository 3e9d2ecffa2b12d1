import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { defineConfig, transformWithOxc, type Plugin } from "vite";

/** Writes the service worker, with the list of all that a first visit fetches. */
const offline: Plugin = {
  name: "offline",
  enforce: "post",
  async generateBundle(_, bundle) {
    const assets = Object.keys(bundle).filter((name) => /^assets\/(?!workbook)/.test(name));
    const files = ["./", "icon.svg", ...assets.sort()];
    const release = createHash("sha256")
      .update(files.join())
      .update(readFileSync("index.html"))
      .digest("hex");
    const { code } = await transformWithOxc(readFileSync("src/offline.ts", "utf8"), "offline.ts");
    const source = `const FILES = ${JSON.stringify(files)};\nconst RELEASE = "${release}";\n${code}`;
    this.emitFile({ type: "asset", fileName: "offline.js", source });
  },
};

export default defineConfig({
  // Relative links, so that the page works in any folder of any static host.
  base: "./",
  define: {
    LIBRARIES: JSON.stringify(readdirSync("../stdlib").filter((name) => !name.includes("."))),
  },
  plugins: [offline],
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
