// From the first run to a new client's first invoice, without JavaScript and without a terminal.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, openDemo, press, reloadUntil } from "./demo.js";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const PASSWORD = "uma frase fácil de lembrar";

/** @param {Page} page */
async function createAdministrator(page) {
  await page.getByLabel("Name", { exact: true }).fill("Ana Exemplo");
  await page.getByLabel("E-mail", { exact: true }).fill("ana@example.com");
  await page.getByLabel("New password").fill(PASSWORD);
  await page.getByLabel("Repeat the password").fill(PASSWORD);
  await press(page, "Save and sign in");
}

/**
 * Copies each credential from the Demo page into the set-up.
 * @param {Page} page
 * @param {Page} demo
 */
async function connectAccounts(page, demo) {
  await press(page, "Connect Stripe");
  await page.getByLabel("Restricted key").fill(await demo.innerText("#stripe-stripe_key"));
  await press(page, "Check and save");
  await press(page, "Yes, connect this account");
  await press(page, "Continue");

  await press(page, "Stripe's webhook");
  await press(page, "Create the webhook");

  await press(page, "Invoicing program");
}

/**
 * @param {Page} page
 * @param {Page} demo
 */
async function connectInvoiceXpress(page, demo) {
  await press(page, "InvoiceXpress");
  for (const field of ["url", "api_key"]) await page.fill(`#${field}`, await demo.innerText(`#invoicexpress-${field}`));
  await press(page, "Check and save");
}

/**
 * @param {Page} page
 * @param {Page} demo
 */
async function connectMoloni(page, demo) {
  await press(page, "Moloni");
  await page.getByText("Advanced").click();
  for (const field of ["client_id", "client_secret", "redirect_uri", "api_url"]) {
    await page.fill(`#${field}`, await demo.innerText(`#moloni-${field}`));
  }
  // At Moloni's usual pace the self-test takes minutes.
  await page.fill("#requests_per_minute", "10000");
  await press(page, "Check and save");

  const [consent] = await Promise.all([page.context().waitForEvent("page"), page.getByText("Open Moloni").click()]);
  await Promise.all([consent.waitForURL(/code=/), consent.getByText("Autorizar").click()]);
  await page.getByLabel("That address, or its code").fill(consent.url());
  await press(page, /^Authorise$/);

  await page.getByLabel("livraria Exemplo, Lda").check();
  await press(page, "Check and save");
}

/** @param {Page} page */
async function chooseDocuments(page) {
  await press(page, "Documents");
  await page.getByLabel("Finalise automatically").check();
  await press(page, "Save");

  await press(page, "Series");
  await choose(page.getByLabel("Series", { exact: true }), /WEB/);
  await press(page, "Use this series");
  await press(page, "Continue the set-up");
}

/**
 * Waits for the rehearsal, and reads how many sales would be issued and how many would stop.
 * @param {Page} page
 */
async function rehearsed(page) {
  await reloadUntil(page, () => page.getByText("Would need review").isVisible());
  const [, issued, stopped] = (await page.locator(".figures dd").allInnerTexts()).map(Number);
  return { issued, stopped };
}

/**
 * @param {TestContext} t
 * @param {(page: Page, demo: Page) => Promise<void>} connectProvider
 */
async function setUpAClient(t, connectProvider) {
  const { page, link } = await openDemo(t, { flags: ["--empty"] });
  await createAdministrator(page);
  const demo = await page.context().newPage();
  await demo.goto(link);
  assert.match(await demo.innerText("main"), /This link was already used/);
  await demo.goto("/demo");

  await press(page, "Add the first company");
  await page.getByLabel("Company's name").fill("Livraria Inventada, Lda");
  await press(page, "Add a company");
  await connectAccounts(page, demo);
  await connectProvider(page, demo);
  await press(page, "Yes, connect this account");
  await chooseDocuments(page);

  await press(page, "Rehearsal");
  await press(page, "Start the rehearsal");
  const before = await rehearsed(page);
  assert.ok(before.issued === 0 && before.stopped > 0, "nothing is issued without a rule");
  for (const gap of await page.locator(".gap:has(select)").all()) {
    const [rate] = (await gap.getByRole("heading").innerText()).match(/\d+/) ?? [];
    await choose(gap.getByRole("combobox"), new RegExp(`(?<!\\d)${rate}\\s?%`));
  }
  await press(page, "Save the rules");
  await press(page, "Rehearse again");
  assert.deepEqual(await rehearsed(page), { issued: before.stopped, stopped: 0 });

  await press(page, "Continue the set-up");
  await press(page, "Self-test");
  await press(page, "Run the self-test");
  await reloadUntil(page, () => page.getByText("The self-test passed.").isVisible());

  await press(page, "Continue the set-up");
  await press(page, "Check and activate");
  await press(page, "Activate and start issuing");

  await press(demo, "Make it happen");
  await reloadUntil(demo, async () => /Issued\s+FR WEB\/\d+/.test(await demo.innerText("tbody")));
}

test("a new installation takes a new client to its first invoice", (t) => setUpAClient(t, connectInvoiceXpress));

test("a client on Moloni is authorised, chosen from a list and issues", (t) => setUpAClient(t, connectMoloni));
