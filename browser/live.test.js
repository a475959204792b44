// Live updates: many tabs, and recovery from failed requests.

import assert from "node:assert/strict";

import { clickButton, testWithServer, waitForText } from "./test-server.js";

/** More than the six connections that Chromium opens to one server. */
const TAB_COUNT = 8;

testWithServer("eight tabs all keep updating, and each can submit a form", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const tabs = [await server.openGmPage()];
  while (tabs.length < TAB_COUNT) {
    tabs.push(await tabs[0].context().newPage());
    await tabs.at(-1).goto("/");
  }
  const waitInEveryTab = (text) => Promise.all(tabs.map((tab) => waitForText(tab, text)));
  // Playwright reports every tab as visible, so none of them stops updating.
  assert.deepEqual(
    await Promise.all(tabs.map((tab) => tab.evaluate(() => document.hidden))),
    tabs.map(() => false),
  );
  server.runCli("add", "Otto");
  await waitInEveryTab("Otto");
  for (const [index, tab] of tabs.entries()) {
    await clickButton(tab, "1 day");
    await waitInEveryTab(`Day ${index + 2}, 20:00`);
  }
  await tabs.pop().close();
  server.runCli("add", "Zed");
  await waitInEveryTab("Zed");
});

testWithServer("a failed page refresh is retried without another change", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const gmPage = await server.openGmPage();
  await clickButton(gmPage, "1 day");
  await waitForText(gmPage, "Day 2, 20:00");
  await gmPage.route(gmPage.url(), (route) => route.fulfill({ status: 502 }), { times: 2 });
  server.runCli("add", "Otto");
  await waitForText(gmPage.locator(".party"), "Otto");
});

testWithServer("a page goes back to a stream after a server restart", async (server) => {
  const gmPage = await server.openGmPage();
  await server.stop();
  await waitForText(gmPage, "Reconnecting");
  await Promise.all([gmPage.waitForResponse(/\/api\/events$/), server.start()]);
  await gmPage.locator("#offline").waitFor({ state: "hidden" });
});

testWithServer("a character's page recovers when an undo is redone", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/characters/1");
  server.runCli("undo");
  await waitForText(gmPage, "Not done");
  server.runCli("redo");
  await gmPage.getByRole("heading", { name: "Heidi" }).waitFor();
});
