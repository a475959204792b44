// Fixtures for the tests and the screenshots: a real server, a real browser, and page helpers.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { chromium } from "playwright-core";

/** @import { ChildProcess } from "node:child_process" */
/** @import { Browser, BrowserContext, Locator, Page, ViewportSize } from "playwright-core" */

export const LAPTOP_VIEWPORT = { width: 1360, height: 850 };
export const PHONE_VIEWPORT = { width: 360, height: 760 };

const MALISON_PATH = process.env.MALISON ?? join(import.meta.dirname, "../target/debug/malison");
const TEST_TIMEOUT = 600_000;
const ODDS_TIMEOUT = 120_000;

/**
 * Returns the path of the first of `names` that is on `PATH`.
 * @param {string[]} names
 */
export function findExecutable(...names) {
  const directories = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const path = directories.flatMap((directory) => names.map((name) => join(directory, name))).find(existsSync);
  if (!path) throw new Error(`PATH has no executable named ${names.join(" or ")}`);
  return path;
}

/** Launches the browser at `CHROMIUM`, or else the one on `PATH`. */
export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? findExecutable("chromium", "chromium-browser", "google-chrome");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** @param {ChildProcess | undefined} child */
export async function stopProcess(child) {
  if (child?.kill()) await once(child, "exit");
}

/** `malison serve` on a free port, with a new campaign that has seeded dice. */
export class TestServer {
  /** Script errors and Content Security Policy violations, from every page. @type {string[]} */
  pageErrors = [];
  /** The GM's link on the loopback address. */
  gmLink = "";
  #temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), "malison-"));
  directory = this.#temporaryDirectory.path;
  #browser;
  /** @type {BrowserContext[]} */
  #contexts = [];
  /** @type {ChildProcess | undefined} */
  #process;

  /** @param {Browser} browser */
  constructor(browser) {
    this.#browser = browser;
    this.runCli("new", "--seed", "1", "--hour", "20");
  }

  /**
   * Runs the CLI on the same campaign, and returns its standard output.
   * @param {string[]} args
   */
  runCli(...args) {
    return execFileSync(MALISON_PATH, args, { cwd: this.directory, encoding: "utf8" });
  }

  /**
   * Starts the server. A restart reuses the port.
   * @param {string[]} serveArgs
   */
  async start(...serveArgs) {
    const args = ["serve", "--port", this.gmLink ? new URL(this.gmLink).port : "0", ...serveArgs];
    const child = spawn(MALISON_PATH, args, { cwd: this.directory, stdio: ["ignore", "pipe", "inherit"] });
    this.#process = child;
    for await (const line of createInterface(child.stdout)) {
      const [link] = /http:\/\/127\S+/.exec(line) ?? [];
      if (!link) continue;
      this.gmLink = link;
      return;
    }
    throw new Error(`malison ${args.join(" ")} exited without printing a link`);
  }

  stop() {
    return stopProcess(this.#process);
  }

  /**
   * Opens `url` in a new browser context, which has its own cookies and connections.
   * @param {string} url
   * @param {ViewportSize} viewport
   */
  async openPage(url, viewport) {
    const { href, origin } = new URL(url, this.gmLink);
    // The only HTTPS server is the test proxy, which has a self-signed certificate.
    const options = { viewport, baseURL: origin, ignoreHTTPSErrors: true };
    const context = await this.#browser.newContext({ ...options, reducedMotion: "reduce" });
    this.#contexts.push(context);
    context.on("weberror", (webError) => this.pageErrors.push(webError.error().message));
    context.on("console", (message) => {
      if (/Content.Security.Policy/i.test(message.text())) this.pageErrors.push(message.text());
    });
    const page = await context.newPage();
    await page.goto(href);
    return page;
  }

  openGmPage() {
    return this.openPage(this.gmLink, LAPTOP_VIEWPORT);
  }

  /**
   * Creates a player's link on `gmPage`, and opens it at phone size.
   * @param {Page} gmPage
   * @param {string} characterName
   */
  async openPlayerPage(gmPage, characterName) {
    await gmPage.goto("/players");
    const card = gmPage.locator(".card", { hasText: characterName });
    await clickButton(card, "Make a link");
    const playerPage = await this.openPage(await card.locator(".address").innerText(), PHONE_VIEWPORT);
    await gmPage.goto("/");
    return playerPage;
  }

  async [Symbol.asyncDispose]() {
    await Promise.all(this.#contexts.map((context) => context.close()));
    await this.stop();
    this.#temporaryDirectory.remove();
  }
}

/**
 * Declares a test that has its own server, and fails if any page reports an error.
 * @param {string} name
 * @param {(server: TestServer) => unknown} runTest
 * @param {import("node:test").TestOptions} [options]
 */
export function testWithServer(name, runTest, options) {
  test(name, { timeout: TEST_TIMEOUT, ...options }, async () => {
    await using browser = await launchBrowser();
    await using server = new TestServer(browser);
    await server.start();
    await runTest(server);
    assert.deepEqual(server.pageErrors, []);
  });
}

/** @type {(scope: Page | Locator, name: string) => Promise<void>} */
export const clickButton = (scope, name) => scope.getByRole("button", { name, exact: true }).first().click();

/** @type {(scope: Page | Locator, name: string) => Promise<void>} */
export const clickLink = (scope, name) => scope.getByRole("link", { name }).first().click();

/** @type {(scope: Page | Locator, text: string | RegExp) => Promise<void>} */
export const waitForText = (scope, text) => scope.getByText(text).first().waitFor();

/**
 * Waits for the full result in the odds panel, and returns its text.
 * @param {Page} page
 */
export async function waitForOdds(page) {
  await page.locator("#odds:not([aria-busy]) > *").first().waitFor({ timeout: ODDS_TIMEOUT });
  return page.locator("#odds").innerText();
}

/**
 * Types `faces` into the roll prompt, which must already have the focus, and waits until its ticket is used.
 * @param {Page} page
 * @param {string} faces
 */
export async function enterRoll(page, faces) {
  await page.locator("#faces:focus").waitFor();
  const ticket = await page.locator("[name=ticket]").inputValue();
  await page.keyboard.type(faces);
  await page.keyboard.press("Enter");
  await page.locator(`[value="${ticket}"]`).waitFor({ state: "detached" });
}
