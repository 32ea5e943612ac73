// An accountant clears the demo's queue without a mouse, and uses the browser's Back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openDemo, press, reloadUntil } from "./demo.js";

/** @import { Locator, Page } from "playwright-core" */

const MOST_TABS = 60;
const MOST_ITEMS = 20;
/** The fields that an item can ask for, and the keys that answer each. */
const ANSWERS = {
  '[name="amount"]': ["Space"],
  "#rule, #stated": ["ArrowDown"],
  "#tax_id": [..."123456789"],
  "#note": [..."Checked"],
};

/**
 * @param {Page} page
 * @param {Locator} control
 */
async function tabTo(page, control) {
  for (let tabs = 0; tabs < MOST_TABS; tabs++) {
    await page.keyboard.press("Tab");
    if (await control.evaluate((element) => element === document.activeElement)) return;
  }
  throw new Error(`Tab does not reach ${control} at ${page.url()}`);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
async function enterOn(page, selector) {
  await tabTo(page, page.locator(selector).first());
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  assert.deepEqual(await page.getByRole("alert").allInnerTexts(), []);
}

/** @param {Page} page */
async function fixItem(page) {
  for (const [selector, keys] of Object.entries(ANSWERS)) {
    const field = page.locator(selector).first();
    if (!(await field.isVisible())) continue;
    await tabTo(page, field);
    for (const key of keys) await page.keyboard.press(key);
  }
  await enterOn(page, "main button.primary");
  if ((await page.locator('[name="confirmed"]').count()) > 0) await enterOn(page, "main button.primary");
}

test("the queue is cleared by keyboard alone, each fix leading to the next item", async (t) => {
  const { page } = await openDemo(t, { javaScriptEnabled: true });
  await enterOn(page, "tbody a");
  for (let fixed = 0; new URL(page.url()).pathname !== "/"; fixed++) {
    assert.ok(fixed < MOST_ITEMS, `still at ${page.url()}:\n${await page.innerText("main")}`);
    await fixItem(page);
  }
  // Only the invoicing program can finalise a draft.
  const others = page.locator("tbody tr").filter({ hasNotText: "Drafts to finalise" });
  await reloadUntil(page, async () => (await others.count()) === 0);
});

test("Back from a preview or past a refusal opens the form, and sends nothing again", async (t) => {
  const { page } = await openDemo(t, { javaScriptEnabled: true });
  await press(page, "Invalid tax id");
  const field = page.getByLabel("NIF or VAT id");
  await field.fill("12345");
  await Promise.all([page.waitForEvent("load"), field.press("Enter")]);
  await field.fill("123456789");
  await press(page, "Preview");

  await page.goBack();
  await field.fill("123456789");
  await press(page, "Preview");
  await press(page, /^Issue/);
  await page.goBack();
  assert.equal(await page.locator('[name="confirmed"]').count(), 0);
  assert.match(await page.innerText("#notice"), /\w/);
});

test("Back after second thoughts about a preview opens the form, with what was typed", async (t) => {
  const { page } = await openDemo(t, { javaScriptEnabled: true });
  await press(page, "Invalid tax id");
  const field = page.getByLabel("NIF or VAT id");
  await field.fill("123456789");
  await press(page, "Preview");
  await press(page, "Go back");
  await page.getByLabel("Name", { exact: true }).fill("Rita Exemplo");
  await Promise.all([page.waitForEvent("load"), page.locator("tbody a").first().click()]);

  await page.goBack();
  assert.equal(await field.inputValue(), "123456789");
  assert.equal(await page.getByLabel("Name", { exact: true }).inputValue(), "Rita Exemplo");
});
