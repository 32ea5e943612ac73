// Conveniences for the console. Every page works without them.

const FILL_PAUSE_MS = 1000;
const MAX_FILLS = 30;
const NOT_KEPT = ["hidden", "password", "file"];

/** @type {Set<Element>} */
const typedIn = new Set();

/**
 * Makes a link with `data-tick` tick all its form's items, or none, without loading the page again.
 * @param {Element} link
 */
function tickInPlace(link) {
  const ticksAll = link.getAttribute("data-tick") === "all";
  for (const box of link.closest("form")?.querySelectorAll("input") ?? []) {
    if (box.type !== "checkbox") continue;
    if (box.name === "item") box.checked = ticksAll;
    if (box.name === "all") box.checked = false;
  }
}

/**
 * In a form with several cards, the button of the card that holds the field.
 * @param {HTMLInputElement} field
 */
function buttonOfCard(field) {
  if (!field.form?.querySelector('button[value="enter"]')) return null;
  return field.closest("details, section")?.querySelector("button") ?? null;
}

/**
 * Whether sending this form would lose what was typed into another.
 * @param {HTMLFormElement} form
 */
function wouldLoseTyping(form) {
  return [...typedIn].some((field) => {
    const other = field.closest('main form[method="post"]:not(.filters)');
    return field.isConnected && other && other !== form;
  });
}

/** Replaces each element with `data-awaited` by the one with its id in a later copy of the page. */
async function fillAwaited() {
  for (let fill = 0; fill < MAX_FILLS && document.querySelector("[data-awaited]"); fill++) {
    await new Promise((resolve) => setTimeout(resolve, FILL_PAUSE_MS));
    const reply = await fetch(location.href).catch(() => null);
    if (!reply?.ok) continue;
    const later = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const awaited of document.querySelectorAll("[data-awaited]")) {
      const arrived = later.getElementById(awaited.id);
      const isInUse = [...typedIn, document.activeElement].some((element) => awaited.contains(element));
      if (arrived && !isInUse && arrived.textContent !== awaited.textContent) awaited.replaceWith(arrived);
    }
  }
}

/** The fields that a person fills in, apart from passwords and files. */
function typedFields() {
  const fields = [...document.querySelectorAll("main :is(input, select, textarea)[name]")];
  return /** @type {HTMLInputElement[]} */ (fields).filter((field) => !NOT_KEPT.includes(field.type));
}

/** Keeps what the fields hold in this page's entry of the browser's history, which also makes that entry a GET. */
function keepTyping() {
  const typing = typedFields().map(({ name, value, checked }) => ({ name, value, checked }));
  history.replaceState(typing, "", location.href);
}

/** @param {{ name: string, value: string, checked: boolean }[]} typing */
function restoreTyping(typing) {
  const left = [...typing];
  for (const field of typedFields()) {
    const isChoice = field.type === "checkbox" || field.type === "radio";
    const place = left.findIndex(({ name, value }) => name === field.name && (!isChoice || value === field.value));
    const [kept] = place < 0 ? [] : left.splice(place, 1);
    if (!kept) continue;
    if (isChoice) {
      field.checked = kept.checked;
    } else if (field.value !== kept.value) {
      field.value = kept.value;
      field.closest("details")?.setAttribute("open", "");
    }
  }
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-tick]");
  if (!link) return;
  event.preventDefault();
  tickInPlace(link);
});

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element) typedIn.add(target);
});

document.addEventListener("keydown", (event) => {
  const button = event.key === "Enter" && event.target instanceof HTMLInputElement && buttonOfCard(event.target);
  if (!button) return;
  event.preventDefault();
  button.click();
});

document.addEventListener("submit", (event) => {
  if (!(event.target instanceof HTMLFormElement) || !wouldLoseTyping(event.target)) return;
  if (!confirm(document.body.dataset.unsaved)) event.preventDefault();
});

// Back cannot draw the answer to a form without sending the form again. It opens the form's page instead, as it was typed.
if ("answersForm" in document.body.dataset) {
  keepTyping();
  document.addEventListener("change", keepTyping);
} else if (Array.isArray(history.state)) {
  restoreTyping(history.state);
}

// A long list of sales is planned over several requests.
for (const form of document.forms) {
  if (form.hasAttribute("data-continues")) form.requestSubmit();
}
fillAwaited();
