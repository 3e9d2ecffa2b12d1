import config from "../playwright.config";

export default {
  ...config,
  timeout: 0,
  testDir: ".",
  testMatch: "speed.ts",
  webServer: { ...config.webServer, cwd: ".." },
};
