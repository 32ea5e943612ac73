// Walks every form of the demo as a hurried person would: Enter in each field, Back, a double click and a stale tab.

import assert from "node:assert/strict";
import { test } from "node:test";
import { openDemo } from "./demo.js";
import { crawl, kindOf } from "./pages.js";

/** @import { Locator, Page } from "playwright-core" */

const FORMS = 'main form[method="post"]';
const TEXT_FIELDS = 'input[type="text"], input[type="email"]';
const BUTTONS = "button:not(.hidden)";
/** What goes into an empty field, by its name. */
const TYPED = {
  email: "eva@example.com",
  tax_id: "123456789",
  country: "PT",
  rate: "1,1",
  host: "127.0.0.1",
  port: "1",
  username: "",
  from: "eva@example.com",
  application: "ca_exemplo",
  withholding_rate: "25",
  withholding_amount: "",
  short_name: "",
};
/** Asking for these again from another tab is a new request, and harmless. */
const REPEATABLE =
  /\/(replay|try-now|reconcile|rehearsal|selftest|pause|sessions|history|fetch|account|search.*|demo.*)$/;
/** They take away what the other forms need. */
const LAST = /\/(pause|remove.*|disconnect|outage)$/;

/**
 * Fills the fields that are empty, in the card of the form's first button.
 * @param {Locator} form
 */
async function fill(form) {
  await form.evaluate((element, typed) => {
    for (const details of element.ownerDocument.querySelectorAll("details")) details.open = true;
    const button = element.querySelector("button:not(.hidden)");
    const hasCards = element.querySelector('button[value="enter"]');
    const card = (hasCards && button?.closest("details, section")) || element;
    const isOwn = (/** @type {Element} */ field) => !hasCards || field.closest("details, section") === card;
    for (const box of element.querySelectorAll("input")) box.checked ||= box.name === "item";
    for (const select of [...card.querySelectorAll("select")].filter(isOwn)) {
      if (!select.value) select.selectedIndex = 1;
    }
    for (const area of [...card.querySelectorAll("textarea")].filter(isOwn)) area.value ||= "Exemplo";
    for (const input of [...card.querySelectorAll("input")].filter(isOwn)) {
      if (["text", "email"].includes(input.type)) input.value ||= Object(typed)[input.name] ?? "Exemplo";
      if (input.type === "radio" && !card.querySelector(`[name="${input.name}"]:checked`)) input.checked = true;
    }
  }, TYPED);
}

/**
 * Each field's Enter must press a button of its own card, or none.
 * @param {Locator} form
 */
async function faultsOfEnter(form) {
  const faults = [];
  await form.evaluate((element) => {
    element.addEventListener("submit", (event) => {
      event.preventDefault();
      const card = document.activeElement?.closest("form details:has(button), form section:has(button)") ?? element;
      element.setAttribute("data-own", String(card.contains(Object(event).submitter)));
    });
  });
  for (const field of await form.locator(TEXT_FIELDS).all()) {
    await field.press("Enter");
    if ((await form.getAttribute("data-own")) === "false") {
      faults.push(`Enter in ${await field.getAttribute("name")} presses another card's button`);
    }
  }
  return faults;
}

/**
 * @param {Page} page
 * @param {Locator} form
 */
async function faultsOfBack(page, form) {
  const field = form.locator(TEXT_FIELDS).and(page.locator(":not([autocomplete])")).first();
  if ((await field.count()) === 0) return [];
  await field.fill("typed");
  await page.goto("/account/totp?from=form");
  await page.goBack();
  return (await field.inputValue()) === "typed" ? [] : ["Back loses what was typed"];
}

/**
 * How many entries the audit trail has. Every form carries it.
 * @param {Page} page
 */
async function acts(page) {
  const markup = await (await page.request.get("/account")).text();
  return Number(markup.match(/name="drawn" value="(\d+)"/)?.[1]);
}

/**
 * Double-clicks the form's first button, and then sends the same request once more, as a slower double click does.
 * @param {Page} page
 * @param {Locator} form
 * @param {string[]} faults
 */
async function doubleClick(page, form, faults) {
  const sent = page.waitForRequest((request) => request.method() === "POST");
  await Promise.all([page.waitForEvent("load"), form.locator(BUTTONS).first().dblclick()]);
  const request = await sent;
  if (request.headers()["content-type"]?.startsWith("multipart")) return;
  const [before, location] = [await acts(page), page.url()];
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  const again = await page.request.post(request.url(), { data: request.postData(), headers });
  if (!again.ok()) return;
  if ((await acts(page)) !== before) faults.push("a double click acts twice");
  const done = (/** @type {string} */ url) => new URL(url).searchParams.get("done");
  if (done(location) && done(again.url()) !== done(location))
    faults.push(`a double click leads to ${again.url()}, not to ${location}`);
}

/**
 * Sends the form, and says yes to the preview or the question that follows.
 * @param {Page} page
 * @param {Locator} form
 * @param {string[]} faults
 */
async function send(page, form, faults) {
  await doubleClick(page, form, faults);
  const confirmation = page.locator(FORMS).filter({ has: page.locator('[name="confirmed"]') });
  if ((await confirmation.count()) > 0) await doubleClick(page, confirmation, faults);
}

/**
 * @param {Page} page
 * @param {Page} otherTab
 * @param {{ where: string, index: number, action: string }} found
 */
async function walk(page, otherTab, { where, index, action }) {
  const open = async (/** @type {Page} */ tab) => {
    await tab.goto(where);
    const form = tab.locator(FORMS).nth(index);
    if (new URL(tab.url()).pathname !== where.split("?")[0] || (await form.locator(BUTTONS).count()) === 0) return null;
    await fill(form);
    return form;
  };
  const tried = await open(page);
  if (!tried) return null;
  const faults = [...(await faultsOfEnter(tried)), ...(await faultsOfBack(page, tried))];

  const [form, stale] = [await open(page), await open(otherTab)];
  if (!form || !stale) return null;
  const onlyLooks = (await form.locator(BUTTONS).first().getAttribute("value")) === "check_draft";
  const atFirst = await acts(page);
  await send(page, form, faults);
  const afterFirst = await acts(page);
  if (afterFirst === atFirst || REPEATABLE.test(action) || onlyLooks) return faults;

  await send(otherTab, stale, faults);
  // A request that Stripe refuses is recorded each time that it is made.
  if ((await otherTab.getByRole("alert").allInnerTexts()).join().includes("Stripe")) return faults;
  if ((await acts(page)) !== afterFirst) faults.push("a stale tab acts again");
  if ((await otherTab.locator("#notice.good").count()) > 0) faults.push("a stale tab is told that it succeeded");
  return faults;
}

/**
 * Where each of the page's forms posts to, and the fields and buttons that tell it from others.
 * @param {Page} page
 */
function formsOn(page) {
  return page.locator(FORMS).evaluateAll((forms) =>
    forms.map((form) => {
      const controls = [...form.querySelectorAll("label[for], button")];
      const names = controls.map((control) => control.getAttribute("for") ?? control.getAttribute("value"));
      return {
        action: new URL(form.getAttribute("action") ?? location.href, location.href).pathname,
        names: [...new Set(names.join().replace(/\d/g, "").split(","))].join(),
      };
    }),
  );
}

test("no form acts twice, loses what was typed or gives a false notice", async (t) => {
  const { page, address } = await openDemo(t, { javaScriptEnabled: true });
  const otherTab = await page.context().newPage();
  for (const tab of [page, otherTab]) tab.on("dialog", (dialog) => dialog.accept());
  /** @type {string[]} */
  const faults = [];

  const forms = new Map();
  await crawl(page, address, faults, async (where) => {
    for (const [index, { action, names }] of (await formsOn(page)).entries()) {
      const key = `${kindOf(new URL(action, address))} ${names}`;
      if (!forms.has(key)) forms.set(key, { where, index, action });
    }
  });

  let walked = 0;
  for (const form of [...forms.values()].sort((one, other) => +LAST.test(one.action) - +LAST.test(other.action))) {
    const found = await walk(page, otherTab, form).catch((error) => [String(error).slice(0, 200)]);
    walked += found ? 1 : 0;
    faults.push(...(found ?? []).map((fault) => `${form.where}, ${form.action}: ${fault}`));
  }

  t.diagnostic(`${walked} of ${forms.size} forms; the others went away with an earlier one`);
  assert.deepEqual(faults, []);
  assert.ok(walked > 40);
});
