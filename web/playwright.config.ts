import { defineConfig } from "@playwright/test";

const address = "http://127.0.0.1:8174";

export default defineConfig({
  testDir: "tests",
  timeout: 90_000,
  expect: { timeout: 30_000 },
  workers: 2,
  reporter: "list",
  use: {
    baseURL: address,
    viewport: { width: 1360, height: 860 },
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
  webServer: {
    command: "npx vite preview --host 127.0.0.1 --port 8174 --strictPort",
    url: address,
  },
});
