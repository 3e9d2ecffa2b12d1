import config from "../playwright.config";

export default {
  ...config,
  testDir: ".",
  testMatch: "speed.ts",
  webServer: { ...config.webServer, cwd: ".." },
};
