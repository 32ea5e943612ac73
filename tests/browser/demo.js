// Starts the demo and Chromium for one test, and stops both after it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";

/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Locator, Page } from "playwright-core" */

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
/** Only a failing test waits this long, so it allows for a busy machine. */
const PATIENCE_MS = 120_000;

/**
 * @param {TestContext} test
 * @param {string[]} flags
 * @returns {Promise<{ address: string, link: string }>}
 */
async function startDemo(test, flags) {
  const demo = spawn(String(process.env.FATURISTA), ["demo", "--json", "--listen", "127.0.0.1:0", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(demo, "exit");
  test.after(() => {
    demo.kill("SIGINT");
    return ended;
  });
  let printed = "";
  for await (const chunk of demo.stdout) {
    printed += chunk;
    if (printed.endsWith("\n}\n")) return JSON.parse(printed).console;
  }
  throw new Error("the demo ended before it was ready");
}

/**
 * Opens the link that the demo prints. Unless `options` say otherwise, in English and without JavaScript.
 * @param {TestContext} test
 * @param {{ flags?: string[] } & BrowserContextOptions} options
 * @returns {Promise<{ page: Page, address: string, link: string }>}
 */
export async function openDemo(test, { flags = [], ...options } = {}) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: QUIET });
  test.after(() => browser.close());
  const { address, link } = await startDemo(test, flags);
  const context = await browser.newContext({ baseURL: address, locale: "en-GB", javaScriptEnabled: false, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  await page.goto(link);
  return { page, address, link };
}

/**
 * Presses a button or follows a link in the page's main part, and fails if the console refuses.
 * @param {Page} page
 * @param {string | RegExp} name
 * @param {Locator} within
 */
export async function press(page, name, within = page.getByRole("main")) {
  const control = within.getByRole("button", { name }).or(within.getByRole("link", { name }));
  await control.first().waitFor();
  await Promise.all([page.waitForEvent("load"), control.first().click()]);
  const [complaint] = await page.getByRole("alert").allInnerTexts();
  if (complaint) throw new Error(`${name} was refused: ${complaint}`);
}

/**
 * Loads the page again until the jobs have made `isDone` true.
 * @param {Page} page
 * @param {() => Promise<boolean>} isDone
 */
export async function reloadUntil(page, isDone) {
  const end = Date.now() + PATIENCE_MS;
  while (!(await isDone())) {
    if (Date.now() > end) throw new Error(`still waiting at ${page.url()}:\n${await page.innerText("main")}`);
    await page.waitForTimeout(250);
    // A page that refreshes by itself can cut this load short.
    await page.reload().catch(() => page.waitForLoadState());
  }
}

/**
 * @param {Locator} select
 * @param {RegExp} text
 */
export async function choose(select, text) {
  await select.selectOption(await select.locator("option", { hasText: text }).first().getAttribute("value"));
}
