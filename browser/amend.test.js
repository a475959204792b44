// Amendments and insertions, and their previews.

import assert from "node:assert/strict";

import { clickButton, clickLink, testWithServer, waitForOdds, waitForText } from "./test-server.js";

testWithServer("an amendment prompts for real dice before its preview, and stores them", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  server.runCli("add", "Otto", "--ci", "50");
  server.runCli("expose", "Heidi", "wound");
  const initialLog = server.runCli("log");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/log/3/amend");
  await gmPage.getByRole("checkbox", { name: "Otto" }).check();
  await gmPage.getByLabel("Ours, for everything").check();
  await clickButton(gmPage, "See what changes");

  const preview = gmPage.locator("[data-preview]");
  const submitFaces = async (faces) => {
    await gmPage.locator("#faces:focus").waitFor();
    await Promise.all([gmPage.waitForEvent("load"), gmPage.keyboard.type(`${faces}\n`)]);
  };
  await waitForText(preview, "Otto");
  await submitFaces("101");
  await gmPage.getByRole("alert").waitFor();
  await submitFaces("47");
  while (await gmPage.locator("#faces").count()) {
    await Promise.all([gmPage.waitForEvent("load"), clickButton(gmPage, "Roll this one for me")]);
  }
  await waitForText(preview, "Corruption Points 0 → 1");
  assert.equal(server.runCli("log"), initialLog);

  await clickButton(gmPage, "Amend");
  await gmPage.waitForURL(/log\?done/);
  await gmPage.goto("/log/3");
  await waitForText(gmPage, "rolled 47 (typed)");
});

testWithServer("an insertion changes nothing until its current preview is confirmed", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  server.runCli("expose", "Heidi", "wound", "--dice", "40");
  const initialLog = server.runCli("log");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/log/2/amend");
  await gmPage.getByText("Put a forgotten action before it").click();
  await clickLink(gmPage, "Shield");
  const checkbox = gmPage.getByRole("checkbox", { name: "Heidi" });
  await checkbox.check();
  await clickButton(gmPage, "See what changes");
  await waitForText(gmPage, "Corruption Points 1 → 0");
  await waitForOdds(gmPage);
  await gmPage.reload();
  await waitForText(gmPage, "This replays 1 later action");

  await checkbox.uncheck();
  assert.ok(await gmPage.getByRole("button", { name: "Put it in" }).isDisabled());
  await checkbox.check();
  await clickButton(gmPage, "See what changes");
  assert.equal(server.runCli("log"), initialLog);
  await clickButton(gmPage, "Put it in");
  await gmPage.waitForURL(/log\?done/);
  assert.match(server.runCli("log"), /shield Heidi/);
});
