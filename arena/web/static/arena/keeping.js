// What a reader has typed, opened, focused or scrolled to stays so when a live part of the page is drawn anew.

import { attempt } from "./drafts.js";

const PARTS = "input:not([type=hidden], [type=file], [type=password]), textarea, select, details, summary, a, button, .scroll";
const ACROSS_RELOAD = "arena.kept";

// Returns each part under a name that its successor will have too.
function namedParts() {
  const named = new Map();
  const counts = new Map();
  for (const part of document.querySelectorAll(PARTS)) {
    // The viewer keeps its own state.
    if (part.closest("game-replay, game-table")) continue;
    const summary = part.matches("details, summary") && part.closest("details")?.querySelector("summary");
    const marks = ["name", "href", "formaction"].map((name) => part.getAttribute(name));
    const choice = part.matches("button, [type=checkbox], [type=radio]") && part.value;
    // A summary may count what it holds.
    const title = summary?.textContent?.replace(/\d/g, "");
    const kind = part.id || JSON.stringify([part.tagName, part.form?.getAttribute("action"), marks, choice, title]);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    named.set(`${kind} ${counts.get(kind)}`, part);
  }
  return named;
}

// The state holds only what the reader has changed, so that the rest can come anew from the server.
function stateOf(part) {
  const state = {};
  if (part.matches("details")) state.open = part.open;
  else if (part.matches("[type=checkbox], [type=radio]")) {
    if (part.checked !== part.defaultChecked) state.checked = part.checked;
  } else if (part.matches("select")) state.value = part.value;
  else if (part.matches("input, textarea") && part.value !== part.defaultValue) state.value = part.value;
  if (part.matches(".scroll") && part.scrollLeft) state.scrollLeft = part.scrollLeft;
  if (part === document.activeElement) state.caret = [part.selectionStart, part.selectionEnd];
  return state;
}

function restore(part, { caret, ...state }) {
  // The choice may be gone.
  if (part.options && ![...part.options].some(({ value }) => value === state.value)) delete state.value;
  Object.assign(part, state);
  if (!caret) return;
  part.focus({ preventScroll: true });
  if (Number.isInteger(caret[0])) part.setSelectionRange(...caret);
}

function note() {
  const noted = [...namedParts()].map(([name, part]) => ({ name, part, state: stateOf(part) }));
  return noted.filter(({ state }) => Object.keys(state).length);
}

// Parts are restored in the page's order, so that a <details> is open before its field takes the focus.
function putBack(noted) {
  const replaced = noted.filter(({ part }) => !part?.isConnected);
  const named = replaced.length ? namedParts() : null;
  for (const { name, state } of replaced) if (named.has(name)) restore(named.get(name), state);
}

// The answer to a form that was sent is meant to change its fields, so only polls are undone.
let noted = [];
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  noted = detail.shouldSwap && detail.requestConfig.verb === "get" ? note() : [];
});
document.addEventListener("htmx:afterSwap", () => putBack(noted.splice(0)));

// A page that waited for something loads again when it has come.
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("HX-Refresh")) return;
  const kept = { address: location.href, noted: note().map(({ name, state }) => ({ name, state })) };
  attempt(() => sessionStorage.setItem(ACROSS_RELOAD, JSON.stringify(kept)));
});
attempt(() => {
  const kept = JSON.parse(sessionStorage.getItem(ACROSS_RELOAD));
  sessionStorage.removeItem(ACROSS_RELOAD);
  if (kept?.address === location.href) putBack(kept.noted);
});
