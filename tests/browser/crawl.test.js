// Follows the demo's links, and checks each page at both widths, in both colour schemes and both languages.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { openDemo } from "./demo.js";
import { crawl } from "./pages.js";

/** @import { Page } from "playwright-core" */

const WIDTHS = [1280, 390];
const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/** Codes and ids that an accountant should not have to read. What is inside closed details is not visible. */
const MACHINE_WORDS = [
  /(?<![\w/.@“«-])[a-z]+(_[a-z]+)+(?![\w@])/g,
  /\b(txr|evt)_\w+/g,
  /\bPT-(\d\d|MA|AC)\b/g,
  /\bHTTP \d{3}/g,
  /\b(invoice|charge|customer|checkout|refund)\.[a-z]+/g,
  /\b(provider|cli|null|true|false|undefined)\b/g,
];
const ENGLISH_WORDS = /\b(the|and|with|accountant|administrator|reader|disabled|succeeded|failed|pending)\b/g;

/** @param {Page} page */
function read(page) {
  return page.evaluate(() => ({
    language: document.documentElement.lang,
    gaps:
      document.documentElement.outerHTML.match(
        /⟦[^⟧]*⟧|\{\$\w+\}|<script(?! type="module" src="\/static\/console\.js)/g,
      ) ?? [],
    toCopy: Array.from(document.querySelectorAll(".copy"), (it) => it.textContent).join(" "),
    markup: Array.from(document.querySelectorAll("body *"), (it) => `${it.tagName}.${it.getAttribute("class")}`),
  }));
}

/**
 * Only contrast depends on the colour scheme, so the dark one is checked for that alone.
 * @param {Page} page
 */
async function violations(page) {
  const found = [];
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    const runOnly = colorScheme === "light" ? WCAG_AA : ["color-contrast", "link-in-text-block"];
    const results = await page.evaluate(
      (runOnly) => axe.run({ runOnly, resultTypes: ["violations"], preload: false }).then((all) => all.violations),
      runOnly,
    );
    found.push(...results.map(({ id, nodes }) => `${colorScheme}, ${id}: ${nodes[0].html.slice(0, 150)}`));
  }
  return found;
}

/**
 * @param {Page} page
 * @param {boolean} withAxe
 */
async function faultsOfLayout(page, withAxe) {
  const faults = [];
  if (withAxe) await page.evaluate(axe.source);
  for (const width of WIDTHS) {
    await page.setViewportSize({ width, height: 800 });
    if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth)) {
      faults.push(`${width} px, overflows sideways`);
    }
    if (withAxe) faults.push(...(await violations(page)).map((violation) => `${width} px, ${violation}`));
  }
  return faults;
}

for (const locale of ["pt-PT", "en-GB"]) {
  test(`every page is whole, has no machine words, fits and meets WCAG AA in ${locale}`, async (t) => {
    // axe needs timers, which run only with JavaScript on. The pages are checked to have no script but the console's.
    const { page, address } = await openDemo(t, { locale, javaScriptEnabled: true });
    /** @type {string[]} */
    const faults = [];
    await page.route(
      (url) => url.origin !== address,
      (route) => {
        faults.push(`${page.url()} asks for ${route.request().url()}`);
        return route.abort();
      },
    );

    const audited = new Set();
    const kinds = await crawl(page, address, faults, async (where, kind) => {
      const { language, gaps, toCopy, markup } = await read(page);
      assert.equal(language.slice(0, 2), locale.slice(0, 2));
      const text = await page.innerText("body");
      const patterns = locale === "pt-PT" ? [...MACHINE_WORDS, ENGLISH_WORDS] : MACHINE_WORDS;
      const words = new Set(patterns.flatMap((pattern) => text.match(pattern) ?? []));
      const machineWords = [...words].filter((word) => !toCopy.includes(word)).map((word) => `says ${word}`);
      // axe is slow, so it sees a page only if that has an element or a class that its route has not had yet.
      const known = audited.size;
      for (const part of markup) audited.add(`${kind.split("?")[0]} ${part}`);
      const found = [...gaps, ...machineWords, ...(await faultsOfLayout(page, audited.size > known))];
      faults.push(...found.map((fault) => `${where}: ${fault}`));
    });

    t.diagnostic(`${kinds} kinds of address`);
    assert.deepEqual(faults, []);
    assert.ok(kinds > 20, "the crawl got past the first page");
  });
}
