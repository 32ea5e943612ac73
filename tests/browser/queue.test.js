// An accountant clears the queue, without JavaScript unless a test says so.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, openDemo, press, reloadUntil } from "./demo.js";

test("one saved rule releases every sale that was stuck on it", async (t) => {
  const { page } = await openDemo(t);
  const stuck = page.getByRole("row").filter({ hasText: /VAT without a rule.*4 sales/s });
  await press(page, /./, stuck);
  const sales = await page.locator("tbody a").evaluateAll((links) => links.map((link) => link.getAttribute("href")));
  assert.equal(sales.length, 4);

  await choose(page.getByLabel("The invoicing program's tax"), /21/);
  await press(page, "Preview");
  assert.match(await page.innerText("main"), /This document is not an invoice/);
  await press(page, / 4 invoice/);

  const numbers = new Set();
  for (const sale of sales) {
    await page.goto(String(sale));
    await reloadUntil(page, () => page.locator(".head").getByText("Issued").isVisible());
    numbers.add((await page.innerText("main")).match(/FR WEB\/\d+/)?.[0]);
  }
  assert.equal(numbers.size, 4, "each has a document of its own");
  await page.goto("/");
  assert.equal(await stuck.count(), 0);
});

test("a proposed credit note is issued once it is approved", async (t) => {
  const { page } = await openDemo(t);
  const proposed = page
    .getByRole("row")
    .filter({ hasText: /credit note/i })
    .filter({ hasText: "Nuvem" });
  await press(page, /./, proposed);
  await press(page, /./, page.locator("tbody"));
  const refund = page.url();
  assert.match(await page.innerText("main"), /Proposed credit note for FT WEB\/\d+/);

  await page.getByLabel("Reason", { exact: true }).fill("Desconto acordado com o cliente");
  await press(page, "Preview");
  assert.match(await page.innerText("main"), /This document is not an invoice/);
  await press(page, /Issue/);

  await page.goto(refund);
  await reloadUntil(page, () => page.getByText("Credited by NC WEB/1,").isVisible());
  await page.goto("/");
  assert.equal(await proposed.count(), 0);
});

test("a payment made during an outage is issued when it ends", async (t) => {
  const { page } = await openDemo(t);
  await page.goto("/demo");
  const provider = page.locator("form[action$=outage]").filter({ hasText: "Oficina" });
  await press(page, "Start", provider);
  await press(page, "Make it happen");
  await page.goto("/");
  await reloadUntil(page, () => page.getByText("Company held up").isVisible());

  await page.goto("/demo");
  assert.match(await page.innerText("tbody"), /To be issued/);
  await press(page, "End", provider);
  await reloadUntil(page, async () => /Issued\s+FR WEB\/\d+/.test(await page.innerText("tbody")));
});
