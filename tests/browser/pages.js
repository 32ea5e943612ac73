// Follows the demo's links.

/** @import { Page } from "playwright-core" */

/** Lists and months go on and on, so only so many addresses of one pattern are opened. */
const MOST_OF_A_KIND = 6;
/** Each item of the queue has forms of its own. */
const MOST_QUEUE_ITEMS = 40;
/** They only say where a page was reached from. */
const INCIDENTAL = ["queue", "close"];

/** @param {URL} url */
export function kindOf(url) {
  const pattern = url.pathname.replace(/(?<=\/(companies|subscriptions))\/(?!new$)[^/]+|\/[^/]*\d[^/]*/g, "/*");
  return `${pattern}?${[...url.searchParams.keys()].filter((key) => !INCIDENTAL.includes(key)).sort()}`;
}

/**
 * Calls `visit` with each page open, and returns how many kinds of address there were.
 * @param {Page} page
 * @param {string} address
 * @param {string[]} faults
 * @param {(where: string, kind: string) => Promise<void>} visit
 */
export async function crawl(page, address, faults, visit) {
  const addresses = new Set([`${address}/`]);
  const opened = new Map();
  for (const href of addresses) {
    const url = new URL(href);
    const kind = kindOf(url);
    opened.set(kind, (opened.get(kind) ?? 0) + 1);
    if (opened.get(kind) > (kind.endsWith("/queue?topic") ? MOST_QUEUE_ITEMS : MOST_OF_A_KIND)) continue;
    const where = url.pathname + url.search;

    const answer = await page.request.get(href, { maxRedirects: 0 });
    if (answer.status() >= 400) faults.push(`${where}: status ${answer.status()}`);
    if (!answer.headers()["content-type"]?.startsWith("text/html")) continue;

    await page.goto(href);
    const links = await page.evaluate(() => Array.from(document.links, (link) => link.href));
    for (const link of links.filter((link) => link.startsWith(`${address}/`) && !link.includes("tick="))) {
      addresses.add(link.split("#")[0]);
    }
    await visit(where, kind);
  }
  return opened.size;
}
