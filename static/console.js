// Conveniences for the console. Every page works without them.

const FILL_PAUSE_MS = 1000;
const MAX_FILLS = 15;

/**
 * Makes a link with `data-tick` tick all its form's items, or none, without loading the page again.
 * @param {HTMLElement} link
 */
function tickInPlace(link) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const ticksAll = link.dataset.tick === "all";
    for (const box of link.closest("form")?.querySelectorAll("input") ?? []) {
      if (box.type !== "checkbox") continue;
      if (box.name === "item") box.checked = ticksAll;
      if (box.name === "all") box.checked = false;
    }
  });
}

/**
 * "Also those that are not listed" holds only while every listed item is ticked.
 * @param {HTMLInputElement} all
 */
function followItems(all) {
  const items = [...(all.form?.querySelectorAll("input") ?? [])].filter((box) => box.name === "item");
  all.form?.addEventListener("change", (event) => {
    if (event.target !== all) {
      all.checked &&= items.every((item) => item.checked);
    } else if (all.checked) {
      for (const item of items) item.checked = true;
    }
  });
}

/** Replaces each element with `data-awaited` by the one with its id in a later copy of the page. */
async function fillAwaited() {
  for (let fill = 0; fill < MAX_FILLS && document.querySelector("[data-awaited]"); fill++) {
    await new Promise((resolve) => setTimeout(resolve, FILL_PAUSE_MS));
    const reply = await fetch(location.href);
    const later = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const awaited of document.querySelectorAll("[data-awaited]")) {
      const arrived = later.getElementById(awaited.id);
      if (arrived) awaited.replaceWith(arrived);
    }
  }
}

for (const link of document.querySelectorAll("a")) {
  if (link.dataset.tick) tickInPlace(link);
}
for (const box of document.querySelectorAll("input")) {
  if (box.type === "checkbox" && box.name === "all") followItems(box);
}
fillAwaited();
