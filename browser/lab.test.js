// The lab's URL and form, and the odds panel of an action's form.

import assert from "node:assert/strict";

import { clickButton, clickLink, testWithServer, waitForOdds, waitForText } from "./test-server.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * The URL, the form's values and the answer, once the answer is complete.
 * @param {Page} page
 */
async function readLabState(page) {
  const answer = await waitForOdds(page);
  const fields = await page.locator("form.lab").evaluate((form) => [...new FormData(form)].map(String).sort());
  return { url: page.url(), fields, answer };
}

/** @param {Page} page */
async function assertSameAfterReload(page) {
  const expected = await readLabState(page);
  await page.reload();
  assert.deepEqual(await readLabState(page), expected);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function listOptions(page, name) {
  await waitForOdds(page);
  return page.locator(`select[name=${name}] option`).allTextContents();
}

testWithServer("a lab URL gives the same question and answer after a reload", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "45");
  server.runCli("add", "Otto");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/lab?game=wfrp&do=expose&who=Heidi");
  await gmPage.getByLabel("Wound", { exact: true }).check();
  await gmPage.getByLabel("Sweep").check();
  await gmPage.getByLabel("Vary").selectOption("repeat");
  await gmPage.locator("[name=values]").fill("1..3");
  await gmPage.locator("[name=about]").selectOption("");
  assert.match(await waitForOdds(gmPage), /Repeat/i);
  await assertSameAfterReload(gmPage);
  await gmPage.getByRole("checkbox", { name: "Heidi" }).uncheck();
  assert.match(await waitForOdds(gmPage), /Choose who/);
  await assertSameAfterReload(gmPage);
  await clickButton(gmPage, "All or none");
  await gmPage.waitForURL(/who=Heidi.*who=Otto/);

  await gmPage.goto(
    "/lab?example=mine&question=sweep&vary=Gunther.ci&values=40,50&set.lists.exposure.wound.modifier=5",
  );
  await gmPage.locator("[name=measure]").fill("lost");
  assert.match(await waitForOdds(gmPage), /Gunther\.ci/i);
  assert.match(gmPage.url(), /wound\.modifier=5/);
  await assertSameAfterReload(gmPage);
});

testWithServer("Enter in an action's odds panel does not act, and the lab keeps the whole form", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  server.runCli("add", "Otto");
  const gmPage = await server.openGmPage();
  const postedUrls = [];
  gmPage.on("request", (request) => request.method() === "POST" && postedUrls.push(request.url()));
  await gmPage.goto("/act?do=expose&o.kind=proximity&o.for=2+turns&own.Otto=clothing&until=yes");
  await gmPage.getByLabel("How much later").fill("1 hour");
  await gmPage.keyboard.press("Enter");
  await waitForOdds(gmPage);
  assert.deepEqual(postedUrls, []);

  await clickLink(gmPage, "Take this to the odds lab");
  await gmPage.getByLabel("Risk, in percent", { exact: true }).fill("1 in 20");
  assert.match(await waitForOdds(gmPage), /Safe to 5\.0%/i);
  const { searchParams } = new URL(gmPage.url());
  assert.deepEqual(
    ["until", "then", "own.Otto"].map((name) => searchParams.get(name)),
    ["yes", "1 hour", "clothing=true"],
  );
  await assertSameAfterReload(gmPage);
});

testWithServer("the lab's lists follow the form and the campaign", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/lab?do=expose&who=Heidi&o.kind=contact&question=sweep&vary=aura");
  await gmPage.getByLabel("Wound", { exact: true }).check();
  for (const name of ["vary", "each"]) {
    const modifiers = (await listOptions(gmPage, name)).filter((option) => option.endsWith(".modifier"));
    assert.deepEqual(modifiers, ["lists.exposure.wound.modifier"]);
  }
  server.runCli("add", "Otto");
  await gmPage.locator("[name=about] [value=Otto]").waitFor({ state: "attached" });

  await gmPage.goto("/lab?scenario=&question=sweep");
  await gmPage.getByLabel("Its text").fill(`characters = [{ name = "Zed", game = "wfrp", ci = 40 }]
    steps = [{ do = "expose", kind = "wound" }]`);
  assert.deepEqual(await listOptions(gmPage, "about"), ["Everyone", "Zed"]);
  assert.ok((await listOptions(gmPage, "vary")).includes("ci"));
  await assertSameAfterReload(gmPage);
});

testWithServer("the rules form sets a tuned value with the rules that it was tuned under", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
  const gmPage = await server.openGmPage();
  const subject = "do=expose&who=Heidi&o.kind=proximity&o.for=20+turns";
  await gmPage.goto(`/lab?${subject}&question=tune&vary=test_interval&set.threshold_points=4`);
  await waitForOdds(gmPage);
  await clickLink(gmPage, "Make this a house rule");
  await waitForText(gmPage, /not rules.*20 turns/);
  await clickButton(gmPage, "Change it");
  await waitForText(gmPage, /Done: .*rules set threshold_points=4; rules set test_interval=/);
});

testWithServer("a scenario uses the printed rules until the house rules are checked", async (server) => {
  server.runCli("add", "Heidi", "--game", "wfrp");
  server.runCli("rules", "set", "threshold_points=3");
  const gmPage = await server.openGmPage();
  await gmPage.goto("/lab?example=mine");
  assert.match(await waitForOdds(gmPage), /leaves out the campaign's house rules/);
  await gmPage.getByLabel("With the campaign's house rules").check();
  assert.doesNotMatch(await waitForOdds(gmPage), /leaves out/);
  await assertSameAfterReload(gmPage);
});

testWithServer("the lab keeps its estimate if the full result fails", async (server) => {
  const gmPage = await server.openGmPage();
  const isFullRequest = (url) => url.pathname.startsWith("/lab/") && !url.searchParams.has("quick");
  // The server's own timeout is five minutes, so its response is mocked.
  const failures = {
    "took over 300 seconds": (route) => route.fulfill({ body: '<p class="quiet">It took over 300 seconds</p>' }),
    "status 504": (route) => route.fulfill({ status: 504, body: "<h1>Gateway Time-out</h1>" }),
    "did not answer": (route) => route.abort("timedout"),
  };
  for (const [expectedMessage, handleRoute] of Object.entries(failures)) {
    await gmPage.route(isFullRequest, handleRoute);
    await gmPage.goto("/lab?example=mine");
    assert.match(await waitForOdds(gmPage), new RegExp(expectedMessage));
    assert.equal(await gmPage.locator("#odds svg").count(), 1);
  }
});
