// A session of each game, with the GM's page and a player's open together.

import assert from "node:assert/strict";

import { clickButton, clickLink, enterRoll, testWithServer, waitForOdds, waitForText } from "./test-server.js";

async function startExampleGame(server, game, name) {
  const gmPage = await server.openGmPage();
  await clickButton(gmPage.locator(".card", { hasText: game }), "Use the example party");
  await waitForText(gmPage.locator(".party"), name);
  return [gmPage, await server.openPlayerPage(gmPage, name)];
}

async function chooseAction(gmPage, action) {
  await gmPage.getByText("Other actions").click();
  await clickLink(gmPage.locator(".menu"), action);
}

testWithServer("Warhammer: a wound, a secret mutation, and its discovery", async (server) => {
  const [gmPage, playerPage] = await startExampleGame(server, "Warhammer", "Gunther");
  assert.doesNotMatch(gmPage.url(), /key=/);
  await waitForText(playerPage, "You feel much as you always have");

  await clickLink(gmPage, "Gunther");
  await gmPage.getByLabel("Score or effect").selectOption("corruption");
  await gmPage.getByLabel("Value").fill("5");
  await clickButton(gmPage, "Adjust");
  await waitForText(gmPage, "corruption=5");
  await clickLink(gmPage, "Expose");
  await gmPage.getByLabel("Wound", { exact: true }).check();
  await gmPage.waitForURL(/wound/);
  const oddsWithoutAura = await waitForOdds(gmPage);
  assert.match(oddsWithoutAura, /Gunther[^]*Mutated\s+[1-9][^]*Exact/);
  await gmPage.getByLabel("Aura slider").fill("4");
  await gmPage.waitForURL(/aura=4/);
  assert.notEqual(await waitForOdds(gmPage), oddsWithoutAura);
  await gmPage.getByLabel("Ours, for tests").check();
  await clickButton(gmPage, "Expose");

  await clickButton(gmPage, "Hand it to the player");
  await waitForText(playerPage, "The GM asks you to roll");
  await clickButton(gmPage, "Take it back");
  await playerPage.locator("#faces").waitFor({ state: "detached" });
  await clickButton(gmPage, "Hand it to the player");
  await playerPage.reload();
  await waitForText(playerPage, "d100");
  await enterRoll(playerPage, "60");
  await waitForText(gmPage, "CI 50 − 20 wound + 20 aura = 50; rolled 60 (typed), failed by 10");
  await gmPage.keyboard.type("101\n");
  await gmPage.getByRole("alert").waitFor();
  await enterRoll(gmPage, "90");
  await gmPage.reload();
  await enterRoll(gmPage, "70");
  await gmPage.waitForURL(/done/);

  const secret = gmPage.locator(".records li", { hasText: "secret" }).locator("span").first();
  const mutation = (await secret.innerText()).replace(/\s*secret/, "");
  await waitForText(playerPage, "+1 Insanity Point");
  assert.doesNotMatch(await playerPage.content(), new RegExp(`${mutation}|\\bCI\\b|Corruption|Threshold test|Elsa`));
  await gmPage.getByText("The dice").click();
  await waitForText(gmPage, "Threshold test: CI 50");

  await clickButton(gmPage, "Until something happens");
  await waitForText(playerPage, `Discovers ${mutation}`);
  await clickButton(gmPage, "Undo");
  await playerPage.getByText(mutation).first().waitFor({ state: "detached" });
  await clickButton(gmPage, "Redo");
  await waitForText(playerPage, `Discovers ${mutation}`);

  await clickLink(gmPage, "Gunther");
  await gmPage.getByRole("img", { name: /CI went from 50 to/ }).waitFor();
  await clickButton(gmPage, "CI");
  await waitForText(playerPage.locator(".scores"), /^CI$/);
});

testWithServer("Imperium Maledictum: a relic, an amended die, and the test to succumb", async (server) => {
  const [gmPage, playerPage] = await startExampleGame(server, "Maledictum", "Vex");
  const waitForCorruption = (points) =>
    waitForText(playerPage.locator(".scores div", { hasText: /^Corruption\d/ }), points);
  await waitForCorruption("5");

  await clickLink(gmPage, "Expose");
  await clickButton(gmPage, "All or none");
  await gmPage.getByLabel("Vex").first().check();
  await gmPage.getByLabel("Kind").selectOption("touch-relic");
  await gmPage.getByLabel("Ours, for tests").check();
  await clickButton(gmPage, "Expose");
  await enterRoll(gmPage, "2");
  await waitForText(playerPage, "No Corruption takes hold");

  await clickLink(gmPage, "Amend entry 2");
  await gmPage.getByLabel(/^1\. Vex/).fill("92");
  await clickButton(gmPage, "See what changes");
  await waitForText(gmPage, "5 → 7");
  await clickButton(gmPage, "Amend");
  await waitForCorruption("7");
  assert.doesNotMatch(await playerPage.content(), /succumb/);

  await clickLink(gmPage, "Party");
  await clickLink(gmPage.locator(".alert"), "succumb");
  await clickButton(gmPage, "Succumb");
  await clickButton(gmPage, "Hand it to the player");
  await enterRoll(playerPage, "97");
  await gmPage.waitForURL(/done/);
  await waitForText(playerPage, "You bear");
  await waitForCorruption("4");

  await clickLink(gmPage, "Players");
  await clickButton(gmPage, "Revoke");
  await waitForText(playerPage, "Ask your GM for a new one");
  assert.doesNotMatch(await playerPage.locator("body").innerText(), /Corruption/);
});

testWithServer("Feng Shui: a fight, the command line, and a server restart", async (server) => {
  const [gmPage, playerPage] = await startExampleGame(server, "Feng Shui", "Mei");
  server.runCli("expose", "Mei", "wave", "--shots", "9");
  await waitForText(gmPage.locator(".alert"), "A fight with chaos in it is open");
  assert.doesNotMatch(await playerPage.content(), /short-term/i);

  await chooseAction(gmPage, "End fight");
  await gmPage.getByLabel("Ours, for everything").check();
  await clickButton(gmPage, "End fight");
  await enterRoll(gmPage, "1");
  await clickButton(gmPage, "Hand it to the player");
  await waitForText(playerPage, "d6");
  await enterRoll(playerPage, "5");
  await waitForText(gmPage, "So far");
  await clickButton(gmPage, "Roll all the rest");
  await waitForText(playerPage, "You bear");

  await server.stop();
  await waitForText(playerPage, "Reconnecting");
  server.runCli("adjust", "Mei", "standing=-3");
  await server.start();
  await waitForText(playerPage, "all checks");
  await waitForText(gmPage.locator(".latest"), "standing=-3");
});
