// Visits every page, with a campaign that has exposures, items and a pending roll.

import { PHONE_VIEWPORT, clickButton, enterRoll, waitForOdds, waitForText } from "./test-server.js";

/** @import { Page } from "playwright-core" */

const INVALID_SCENARIO = `characters = [{ name = "Zed", game = "wfrp", ci = 40 }]
steps = [{ do = "expose", kind = wound, clothing = true, barrier = 10, aura = 2, modifier = -10 }]`;

/**
 * @param {import("./test-server.js").TestServer} server
 * @param {(pageName: string, page: Page) => Promise<void>} onPage Called once for each page.
 */
export async function visitEveryPage(server, onPage) {
  const gmPage = await server.openGmPage();
  /** @type {(name: string, url?: string) => Promise<void>} */
  const visitPage = async (name, url) => {
    if (url) await gmPage.goto(url);
    if (await gmPage.locator("#odds").count()) await waitForOdds(gmPage);
    await onPage(name, gmPage);
  };
  await visitPage("welcome");
  await clickButton(gmPage, "Use the example party");
  await waitForText(gmPage, "Gunther");
  const playerPage = await server.openPlayerPage(gmPage, "Gunther");
  server.runCli("expose", "Gunther,Borri", "handling-pure", "--for", "3 turns");
  server.runCli("advance", "5 days");
  server.runCli("wear", "Elsa", "Ring of Enhancement");
  server.runCli("expose", "all", "proximity", "--for", "3 turns");

  await visitPage("party", "/");
  await visitPage("character", "/characters/1");
  await visitPage("expose", "/act?game=wfrp&do=expose&o.kind=handling-pure&o.for=5+turns");
  await visitPage("add", "/characters/new");
  await visitPage("log", "/log");
  await visitPage("entry", "/log/2");
  await visitPage("amend", "/log/5/amend?who=Gunther&who=Elsa&o.kind=proximity&o.for=1+turn&preview=yes");
  await visitPage("players", "/players");
  await visitPage("rules", "/rules");
  await visitPage("lab", "/lab");
  await visitPage("sweep", "/lab?example=mine&question=sweep&about=Gunther&vary=ci&values=30..70+by+10&each=clothing");
  await visitPage("diagnostics", `/lab?scenario=${encodeURIComponent(INVALID_SCENARIO)}`);
  await visitPage("insertion", "/act?game=wfrp&do=expose&who=Elsa&o.kind=wound&before=2&preview=yes");
  await visitPage("reference", "/reference?game=maledictum");
  await gmPage.goto("/import");
  await gmPage.getByLabel("Paste it").fill("01–40 Horns\n41–75 Fur\n76–00 A third eye");
  await clickButton(gmPage, "Preview");
  await waitForText(gmPage, "Use this table");
  await visitPage("import");
  await onPage("player", playerPage);

  await gmPage.goto("/act?game=wfrp&do=expose&who=Gunther&o.kind=wound");
  await gmPage.getByLabel("Ours, for tests").check();
  await clickButton(gmPage, "Expose");
  await enterRoll(gmPage, "67");
  await visitPage("roll");
  await clickButton(gmPage, "Hand it to the player");
  await waitForText(playerPage, "The GM asks you to roll");
  await onPage("player-roll", playerPage);
  await onPage("refusal", await server.openPage("/", PHONE_VIEWPORT));
}
