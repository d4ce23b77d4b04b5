// Keys, and deciding without a page load. It only presses the page's own buttons, so the inbox works without it.

const one = (selector, root = document) => root?.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const cards = () => all(".card:not([hidden])");
const selected = () => cards().filter((card) => one(".pick :checked", card));
const focused = () => document.activeElement.closest(".card");
const keyed = (key, root) => one(`[data-key~="${CSS.escape(key)}"]`, root);

// Decisions are sent one at a time, in order, while the reviewer moves on.
let queue = Promise.resolve();

function focus(card) {
  (card ?? one("main")).focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

function select(on) {
  for (const box of all(".pick input")) box.checked = on && !box.closest("[hidden]");
}

// Cards that have not changed stay as they are, with whatever is ticked or half typed in them.
function refresh(page) {
  for (const part of all("[data-live]")) part.replaceChildren(...page.getElementById(part.id).childNodes);
  const fresh = all(".card", page);
  const wasOn = focused();
  for (const card of all(".card")) {
    const stays = card.hidden || page.getElementById(card.id)?.dataset.state === card.dataset.state;
    if (!stays) card.remove();
  }
  let previous;
  for (const card of fresh) {
    const kept = document.getElementById(card.id);
    if (!kept) previous ? previous.after(card) : one("#cards").prepend(card);
    previous = kept ?? card;
  }
  if (document.activeElement.matches("body, main")) focus(document.getElementById(wasOn?.id) ?? cards()[0]);
}

async function send(address, body, leaving) {
  let problem = "Check your connection, and try again.";
  try {
    const response = await fetch(address, { method: "POST", body });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) {
      for (const card of leaving) card.remove();
      refresh(page);
      const returned = document.getElementById(`card-${body.get("ids")}`);
      if (returned) focus(returned);
      return;
    }
    problem = one("#problem", page).textContent;
  } catch {
    // The server was not reached, or something else answered for it.
  }
  for (const card of leaving) card.hidden = false;
  const toast = Object.assign(document.createElement("p"), { className: "toast" });
  toast.textContent = `That was not saved. ${problem}`;
  one("#toast").replaceChildren(toast);
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  if (!address.startsWith("/improvements/")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form, submitter));
  const shown = cards();
  const leaving = shown.filter((card) => body.getAll("ids").includes(card.id.slice("card-".length)));
  if (leaving.length) {
    const after = shown.slice(shown.indexOf(leaving[0]));
    for (const card of leaving) card.hidden = true;
    focus(after.find((card) => !card.hidden) ?? cards().at(-1));
  }
  if (form.id === "several") select(false);
  for (const card of leaving) one(".pick input", card).checked = false;
  queue = queue.then(() => send(address, body, leaving));
});

function press(control) {
  control?.click();
  if (control?.parentNode.open) {
    const field = one("textarea, select, input:not([type=hidden])", control.parentNode);
    field?.focus();
    field?.setSelectionRange?.(field.value.length, field.value.length);
  }
}

function move(by) {
  const list = cards();
  focus(focused() ? (list[list.indexOf(focused()) + by] ?? focused()) : list[0]);
}

function escape() {
  const card = focused();
  const open = one("footer [open]", card) ?? document.activeElement.closest("[open]");
  open ? (open.open = false) : select(false);
  focus(card ?? cards()[0]);
}

// The selection comes first, then the focused card, then the page.
function shortcut(key) {
  const onCard = (selected().length && keyed(key, one("#several"))) || (focused() && keyed(key, focused()));
  if (onCard) return () => press(onCard);
  if (key === "j" || key === "k") return () => move(key === "j" ? 1 : -1);
  if (key === "u") return () => queue.then(() => press(one("#toast button")));
  const onPage = "sftnp?".includes(key) && keyed(key);
  return onPage && (() => press(onPage));
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.isComposing || event.altKey) return;
  if (key === "escape") return one(":popover-open") || escape();
  if (key === "enter" && target.matches("textarea") && !event.shiftKey) {
    event.preventDefault();
    return target.form.requestSubmit();
  }
  const typing = target.matches("textarea, select, input:not([type=checkbox])");
  const held = event.repeat && !"jk".includes(key); // A key held down must not decide card after card.
  const reading = one(":popover-open") && key !== "?";
  if (typing || held || reading || event.ctrlKey || event.metaKey || !one("#keys-on").checked) return;
  const action = shortcut(key);
  if (action) {
    event.preventDefault();
    action();
  }
});

// Leaving now would drop the decisions that are still in the queue.
addEventListener("beforeunload", (event) => one(".card[hidden]") && event.preventDefault());
// The second click of a double click would land on the card that has just moved up.
one("#cards").addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
});
one("#all").addEventListener("change", (event) => select(event.target.checked));
one("#keys-on").checked = localStorage.keys !== "false";
one("#keys-on").addEventListener("change", (event) => (localStorage.keys = event.target.checked));
document.documentElement.classList.add("script");
if (!focused()) cards()[0]?.focus({ preventScroll: true });
