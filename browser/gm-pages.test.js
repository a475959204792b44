// The GM's pages: accessibility, forms, the lab, files and rules.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import axe from "axe-core";

import {
  LAPTOP_VIEWPORT,
  PHONE_VIEWPORT,
  clickButton,
  clickLink,
  enterRoll,
  testWithServer,
  waitForOdds,
  waitForText,
} from "./test-server.js";
import { visitEveryPage } from "./visit-pages.js";

testWithServer("every page passes axe, and fits a phone, in both themes", async (server) => {
  await visitEveryPage(server, async (name, page) => {
    await page.evaluate(axe.source);
    for (const [theme, viewport] of Object.entries({ light: PHONE_VIEWPORT, dark: LAPTOP_VIEWPORT })) {
      await page.setViewportSize(viewport);
      const violationMessages = await page.evaluate(async (theme) => {
        const root = document.documentElement;
        root.dataset.theme = theme;
        const { violations } = await window.axe.run({ preload: false });
        const messages = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
        return root.scrollWidth > root.clientWidth ? [...messages, "too wide"] : messages;
      }, theme);
      server.pageErrors.push(...violationMessages.map((message) => `${name}, ${theme}: ${message}`));
    }
  });
});

testWithServer("the clock follows the choice of dice, and a pending roll notices a change", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  server.runCli("give", "Heidi", "Boots of Speed", "--worn");
  const gmPage = await server.openGmPage();
  await gmPage.getByLabel("Ours, for tests").check();
  await clickButton(gmPage, "1 minute");
  await waitForText(gmPage, "Day 1, 20:01");
  // The live update can arrive before the form's response, and a busy form ignores submissions.
  await gmPage.locator("form[aria-busy]").waitFor({ state: "detached" });
  await gmPage.getByRole("radio", { name: "Ours, for tests", checked: true }).waitFor();
  await clickButton(gmPage, "1 hour");
  await gmPage.waitForURL(/roll/);
  await waitForText(gmPage, "Item test");
  server.runCli("adjust", "Heidi", "ci=99");
  await waitForText(gmPage, "The campaign has changed");
});

testWithServer("the keyboard alone adds a character and exposes them", async (server) => {
  const gmPage = await server.openGmPage();
  const activateByKeyboard = async (text) => {
    await waitForText(gmPage, text);
    for (let tabCount = 0; (await gmPage.evaluate(() => document.activeElement.textContent)) !== text; tabCount++) {
      assert.ok(tabCount < 60, `Tab never reaches ${text}`);
      await gmPage.keyboard.press("Tab");
    }
    await gmPage.keyboard.press("Enter");
  };
  await activateByKeyboard("Add my own character");
  await gmPage.locator("[name=name]:focus").waitFor();
  await gmPage.keyboard.type("Heidi\n");
  await activateByKeyboard("Expose…");
  await waitForOdds(gmPage);
  await activateByKeyboard("Expose");
  await waitForText(gmPage, "is near warpstone");
});

testWithServer("a double click acts once, and a live update keeps what is being typed", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const gmPage = await server.openGmPage();
  await gmPage.getByRole("button", { name: "1 day" }).dblclick({ delay: 120 });
  await waitForText(gmPage, "Day 2, 20:00");
  await gmPage.getByLabel("How long").fill("3 ho");
  server.runCli("add", "Otto", "--game", "wfrp");
  await waitForText(gmPage.locator(".party"), "Otto");
  await gmPage.keyboard.type("urs\n");
  await waitForText(gmPage, "Day 2, 23:00");
});

testWithServer("the lab answers each question, and its URL holds the question", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "45");
  const gmPage = await server.openGmPage();
  await clickLink(gmPage, "Odds");
  const waitForChart = async (url) => {
    await gmPage.waitForURL(url);
    const text = await waitForOdds(gmPage);
    assert.equal(await gmPage.locator("#odds svg").count(), 1, text);
    return text;
  };
  const initialResult = await waitForChart(/timeline/);
  await gmPage.getByLabel("For slider").fill("6");
  assert.notEqual(await waitForChart(/for=6/), initialResult);
  await gmPage.getByLabel("Compare").check();
  await gmPage.getByLabel("Cases").fill("clothing\naura=4");
  assert.match(await waitForChart(/aura/), /as written[^]*clothing[^]*aura=4/i);
  await gmPage.getByLabel("Sweep").check();
  assert.match(await waitForChart(/sweep/), /12 minutes/);
  await gmPage.getByLabel("Tune").check();
  await gmPage.getByLabel("Vary").selectOption("barrier");
  await gmPage.getByLabel("Risk, in percent", { exact: true }).fill("1");
  const tunedResult = await waitForChart(/target=1/);
  assert.match(tunedResult, /barrier.*or more/);
  await gmPage.reload();
  assert.equal(await waitForOdds(gmPage), tunedResult);
});

testWithServer("files and rules: imports with a preview, a switch, a pack and a backup", async (server) => {
  const gmPage = await server.openGmPage();
  await clickLink(gmPage, "Import a party");
  const file = { name: "party.csv", mimeType: "text/csv", buffer: Buffer.from("Name,CI,Hat\nHeidi,44,tall\n") };
  await gmPage.getByLabel("Or choose a file").setInputFiles(file);
  await clickButton(gmPage, "Preview");
  await waitForText(gmPage, "no use for: Hat");
  await clickButton(gmPage, "Add them");
  await waitForText(gmPage.locator(".party"), "Heidi");

  await clickLink(gmPage, "Rules");
  await gmPage.getByRole("switch", { name: "Life drain" }).click();
  await gmPage.getByRole("switch", { name: "Life drain", checked: true }).waitFor();
  await clickButton(gmPage, "Add full-catastrophes");
  await gmPage.getByRole("button", { name: "Remove full-catastrophes" }).waitFor();
  const [backup] = await Promise.all([gmPage.waitForEvent("download"), clickLink(gmPage, "Download a backup")]);
  assert.match(readFileSync(await backup.path(), "latin1"), /^SQLite/);
  assert.match(server.runCli("-c", await backup.path(), "show"), /Heidi/);

  await clickLink(gmPage, "Import");
  await gmPage.getByLabel("Paste it").fill("01-40 Brass Ears\n51-00 Brass Toes");
  await clickButton(gmPage, "Preview");
  await waitForText(gmPage.getByRole("alert"), "41");
  await gmPage.getByLabel("Paste it").fill("01-40 Brass Ears\n41-00 Brass Toes");
  await clickButton(gmPage, "Preview");
  await waitForText(gmPage, "Use this table");
  await gmPage.getByLabel("Paste it").fill("01-50 Brass Ears\n51-00 Brass Toes");
  assert.ok(await gmPage.getByRole("button", { name: "Use this table" }).isDisabled());
  await clickButton(gmPage, "Preview");
  await clickButton(gmPage, "Use this table");
  await clickLink(gmPage, "Reference sheet");
  await waitForText(gmPage, "Brass Toes");
  await gmPage.emulateMedia({ media: "print" });
  await gmPage.getByRole("navigation", { name: "Pages" }).waitFor({ state: "hidden" });
});

testWithServer("a named item, a mistyped die, a forgotten Shield and an entry struck out", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  server.runCli("add", "Otto");
  server.runCli("give", "Otto", "Wand of Onyx");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/act?do=give&who=Heidi");
  await gmPage.getByLabel("Name").fill("Potion");
  await clickButton(gmPage, "Give");
  await waitForText(gmPage, "It is single use");
  await gmPage.goto("/act?do=use&who=Heidi");
  assert.deepEqual(await gmPage.locator("optgroup:not([hidden]) option").allTextContents(), ["Potion"]);

  await gmPage.goto("/act?do=expose&who=Heidi&o.kind=wound");
  await gmPage.getByLabel("Ours, for tests").check();
  await clickButton(gmPage, "Expose");
  await waitForText(gmPage, "CI 50 − 20 wound = 30");
  await enterRoll(gmPage, "4");
  await clickButton(gmPage, "Take back the 4");
  await gmPage.getByText("So far").waitFor({ state: "detached" });
  await enterRoll(gmPage, "40");
  await clickButton(gmPage, "Roll all the rest");
  await waitForText(gmPage, "+1 Corruption Point");

  await clickLink(gmPage, "Amend entry 5");
  await gmPage.getByText("Put a forgotten action before it").click();
  await clickLink(gmPage, "Shield");
  await gmPage.getByLabel("Heidi").first().check();
  await gmPage.getByLabel("The machine's").check();
  await clickButton(gmPage, "See what changes");
  await clickButton(gmPage, "Put it in");
  await waitForText(gmPage, "failed 0 of 1 test");
  await clickLink(gmPage, "Amend entry 5");
  await clickButton(gmPage, "It never happened…");
  await waitForText(gmPage, "Corruption Points 0 → 1");
  await clickButton(gmPage, "Amend");
  await waitForText(gmPage, "strike #5 shield Heidi");
});

testWithServer("a tuned value becomes a house rule, and a pack for another GM", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/lab?do=expose&who=Heidi&o.kind=proximity&o.for=20+turns&question=tune&vary=test_interval");
  await waitForOdds(gmPage);
  await clickLink(gmPage, "Make this a house rule");
  const tunedValue = await gmPage.getByLabel("New value").inputValue();
  await clickButton(gmPage, "Change it");
  const [pack] = await Promise.all([gmPage.waitForEvent("download"), clickLink(gmPage, "Download as a pack")]);
  server.runCli("-c", "other.malison", "new", "--pack", await pack.path());
  assert.match(server.runCli("-c", "other.malison", "rules"), new RegExp(`test_interval +${tunedValue} \\(changed`));
});

testWithServer("the Rules page restores a backup, and other pages follow", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const [gmPage, partyPage] = [await server.openGmPage(), await server.openGmPage()];
  await clickLink(gmPage, "Rules");
  const [backup] = await Promise.all([gmPage.waitForEvent("download"), clickLink(gmPage, "Download a backup")]);
  const fileInput = gmPage.getByLabel("Go back to a backup");

  await fileInput.setInputFiles({ name: "a.malison", mimeType: "text/plain", buffer: Buffer.from("not a database") });
  await clickButton(gmPage, "Restore");
  await gmPage.getByRole("alert").waitFor();

  // The selected file survives a live update of its form.
  await gmPage.goto("/rules");
  await fileInput.setInputFiles(await backup.path());
  server.runCli("add", "Otto");
  server.runCli("rules", "add", "full-catastrophes");
  await gmPage.getByRole("button", { name: "Remove full-catastrophes" }).waitFor();
  await waitForText(partyPage.locator(".party"), "Otto");
  await clickButton(gmPage, "Restore");
  await waitForText(gmPage, "The log now runs to entry 1");
  await partyPage.locator(".party").getByText("Otto").first().waitFor({ state: "detached" });
  assert.doesNotMatch(server.runCli("show"), /Otto/);
  await clickLink(gmPage, "Go to the party");
  await waitForText(gmPage.locator(".party"), "Heidi");
});

testWithServer("the Players page downloads a player's log, and signs the browser out", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  server.runCli("expose", "Heidi", "wound", "--dice", "40");
  const gmPage = await server.openGmPage();
  await clickLink(gmPage, "Players");
  const [download] = await Promise.all([gmPage.waitForEvent("download"), clickLink(gmPage, "Download what they know")]);
  const playerLog = readFileSync(await download.path(), "utf8");
  assert.match(playerLog, /Heidi/);
  assert.doesNotMatch(playerLog, /\bCI\b|Corruption/);

  await clickButton(gmPage, "Sign this browser out");
  await waitForText(gmPage, "needs the GM's secret");
  assert.equal((await gmPage.goto("/")).status(), 401);
  await gmPage.goto(server.gmLink);
  await waitForText(gmPage.locator(".party"), "Heidi");
});
