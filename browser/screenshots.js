// Saves every page at laptop and phone size: node screenshots.js OUTPUT_DIRECTORY [light]

import { join } from "node:path";

import { LAPTOP_VIEWPORT, PHONE_VIEWPORT, TestServer, launchBrowser } from "./test-server.js";
import { visitEveryPage } from "./visit-pages.js";

const [outputDirectory = "screenshots", theme = "dark"] = process.argv.slice(2);
await using browser = await launchBrowser();
await using server = new TestServer(browser);
await server.start();
await visitEveryPage(server, async (pageName, page) => {
  await page.evaluate((theme) => (document.documentElement.dataset.theme = theme), theme);
  for (const [sizeName, viewport] of Object.entries({ phone: PHONE_VIEWPORT, laptop: LAPTOP_VIEWPORT })) {
    await page.setViewportSize(viewport);
    const path = join(outputDirectory, `${pageName}-${sizeName}.png`);
    await page.screenshot({ path, fullPage: true, caret: "initial" });
  }
});
