import { readdirSync } from "node:fs";
import { defineConfig } from "vite";

export default defineConfig({
  // Relative links, so that the page works in any folder of any static host.
  base: "./",
  define: {
    LIBRARIES: JSON.stringify(readdirSync("../stdlib").filter((name) => !name.includes("."))),
  },
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
});
