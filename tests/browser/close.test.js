// An accountant works through a month's close, without JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openDemo, press, reloadUntil } from "./demo.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {RegExp} company
 */
async function openLastMonth(page, company) {
  await page.goto("/close");
  await press(page, company);
  return new URL(page.url()).pathname;
}

test("a month is reconciled, checked, signed off and reopened", async (t) => {
  const { page } = await openDemo(t);
  const month = await openLastMonth(page, /Oficina/);
  await press(page, "Reconcile now");
  await reloadUntil(page, () => page.getByText("were read again").isVisible());
  assert.equal(await page.locator(".figures dd").count(), 5);

  await press(page, "Stripe account");
  await press(page, /^Payout of/);
  const totals = await page.locator("tfoot td:last-child").allInnerTexts();
  const heading = await page.getByRole("heading", { name: /^Payout of/ }).innerText();
  assert.ok(totals.length > 0 && totals.every((total) => heading.includes(total)), `${heading}: ${totals}`);

  await page.goto(month);
  await press(page, /^Sign off/);
  const note = page.getByLabel("Why it is signed off all the same");
  if (await note.isVisible()) await note.fill("The client has not answered");
  await press(page, /^Sign off/);
  assert.match(await page.innerText("#next"), /Keep the month's file|Settle what is left/);

  await press(page, "Reopen the month");
  await press(page, /^Reopen \w+ \d{4}/);
  assert.match(await page.innerText("main"), /Earlier sign-off\s+Signed off by .* Reopened by/);
});

test("a fix that begins at the close ends there", async (t) => {
  const { page } = await openDemo(t);
  let month = await openLastMonth(page, /Nuvem/);
  const proposed = page.getByRole("listitem").filter({ hasText: "waiting for approval" });
  // The demo's refund is a few days old, so it can be in either month.
  if ((await proposed.count()) === 0) {
    await press(page, /→/);
    month = new URL(page.url()).pathname;
  }
  const before = await proposed.count();
  await press(page, /Resolve/, proposed);
  assert.ok(await page.getByRole("link", { name: /Back to the close/ }).isVisible());
  await press(page, "Preview");
  await press(page, /^(Issue|Approve)/);
  assert.equal(new URL(page.url()).pathname, month);
  assert.equal(await proposed.count(), before - 1);
});
