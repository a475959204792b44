// `malison serve --url` behind nginx, over HTTPS.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { startReverseProxy } from "./reverse-proxy.js";
import { LAPTOP_VIEWPORT, clickButton, enterRoll, testWithServer, waitForText } from "./test-server.js";

/** Longer than live.js waits for a stream's first event, in milliseconds. */
const FALLBACK_DELAY = 4500;

const CASES = [
  { name: "that forwards Host", directives: "proxy_set_header Host $http_host;", isBuffered: false },
  { name: "with its default settings", directives: "", isBuffered: false },
  { name: "that buffers event streams", directives: "proxy_ignore_headers X-Accel-Buffering;", isBuffered: true },
];

for (const { name, directives, isBuffered } of CASES) {
  testWithServer(`sign-in, forms, player links and live updates work behind a proxy ${name}`, async (server) => {
    server.runCli("add", "Heidi", "--game", "wfrp", "--ci", "50");
    const { origin, search } = new URL(server.gmLink);
    await using proxy = await startReverseProxy(server.directory, origin, directives);
    await server.stop();
    await server.start("--url", proxy.origin);

    const gmPage = await server.openPage(`${proxy.origin}/${search}`, LAPTOP_VIEWPORT);
    const cookies = await gmPage.context().cookies();
    assert.deepEqual(
      cookies.map(({ secure, httpOnly, sameSite }) => ({ secure, httpOnly, sameSite })),
      [{ secure: true, httpOnly: true, sameSite: "Strict" }],
    );
    await clickButton(gmPage, "1 day");
    await waitForText(gmPage, "Day 2, 20:00");
    assert.equal(new URL(gmPage.url()).origin, proxy.origin);

    const playerPage = await server.openPlayerPage(gmPage, "Heidi");
    assert.ok(playerPage.url().startsWith(`${proxy.origin}/p/`), playerPage.url());
    const pollingPages = new Set();
    for (const page of [gmPage, playerPage]) {
      const statusPath = await page.locator("body").getAttribute("data-status");
      page.on("request", (request) => request.url().endsWith(statusPath) && pollingPages.add(page));
    }
    await sleep(FALLBACK_DELAY);
    server.runCli("rename", "Heidi", "Hilde");
    await waitForText(gmPage.locator(".party"), "Hilde");
    await waitForText(playerPage, "Hilde");
    assert.equal(pollingPages.size, isBuffered ? 2 : 0);
    assert.ok(await gmPage.locator("#offline").isHidden());

    await gmPage.goto("/act?do=expose&who=Hilde&o.kind=wound");
    await gmPage.getByLabel("Ours, for tests").check();
    await clickButton(gmPage, "Expose");
    await clickButton(gmPage, "Hand it to the player");
    await enterRoll(playerPage, "60");
    await waitForText(gmPage, "rolled 60 (typed)");
  });
}
