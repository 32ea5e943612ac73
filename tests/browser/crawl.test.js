// Follows the demo's links, and checks each page at both widths, in both colour schemes and both languages.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { openDemo } from "./demo.js";

/** @import { Page } from "playwright-core" */

const WIDTHS = [1280, 390];
const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/** Lists and months go on and on, so only so many addresses of one pattern are opened. */
const MOST_OF_A_KIND = 8;

/** @param {URL} url */
function kindOf(url) {
  const pattern = url.pathname.replace(/\/([^/]*\d[^/]*|oficina|nuvem|escola|treino|consultora)/g, "/*");
  return `${pattern}?${[...url.searchParams.keys()].sort()}`;
}

/** @param {Page} page */
function read(page) {
  return page.evaluate(() => ({
    language: document.documentElement.lang,
    gaps:
      document.documentElement.outerHTML.match(
        /⟦[^⟧]*⟧|\{\$\w+\}|<script(?! type="module" src="\/static\/console\.js)/g,
      ) ?? [],
    links: Array.from(document.links, (link) => link.href),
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
  test(`every page is whole, fits and meets WCAG AA in ${locale}`, async (t) => {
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

    const addresses = new Set([`${address}/`]);
    const opened = new Map();
    const audited = new Set();
    for (const href of addresses) {
      const url = new URL(href);
      const kind = kindOf(url);
      opened.set(kind, (opened.get(kind) ?? 0) + 1);
      if (opened.get(kind) > MOST_OF_A_KIND) continue;
      const where = url.pathname + url.search;

      const answer = await page.request.get(href, { maxRedirects: 0 });
      if (answer.status() >= 400) faults.push(`${where}: status ${answer.status()}`);
      if (!answer.headers()["content-type"]?.startsWith("text/html")) continue;

      await page.goto(href);
      const { language, gaps, links, markup } = await read(page);
      assert.equal(language.slice(0, 2), locale.slice(0, 2));
      // axe is slow, so it sees a page only if that has an element or a class that its route has not had yet.
      const known = audited.size;
      for (const part of markup) audited.add(`${kind.split("?")[0]} ${part}`);
      const found = [...gaps, ...(await faultsOfLayout(page, audited.size > known))];
      faults.push(...found.map((fault) => `${where}: ${fault}`));
      for (const link of links.filter((link) => link.startsWith(`${address}/`))) addresses.add(link.split("#")[0]);
    }

    t.diagnostic(`${addresses.size} addresses of ${opened.size} kinds`);
    assert.deepEqual(faults, []);
    assert.ok(opened.size > 20, "the crawl got past the first page");
  });
}
