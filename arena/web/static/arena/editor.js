// Makes a textarea fit for Python: line numbers, indenting, and a draft that survives a reload.

import { html } from "./dom.js";

const INDENT = "    ";
const source = document.querySelector("#source");
const { form } = source;
const gutter = document.querySelector(".gutter");
const testResult = document.querySelector("#test-result");
const name = form.elements.name;
const keyOf = (author) => `${source.dataset.draft} by ${author}`;

// Storage can be full or forbidden, and the editor must work all the same.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function numberLines() {
  gutter.textContent = source.value.split("\n").map((_, index) => index + 1).join("\n");
  gutter.scrollTop = source.scrollTop;
}

// Unlike setting the value, this keeps the browser's undo history.
const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);
const lineStart = () => source.value.slice(0, source.selectionStart).lastIndexOf("\n") + 1;

function shiftLines(isOutwards) {
  const start = lineStart();
  const lines = source.value.slice(start, source.selectionEnd);
  const shifted = isOutwards ? lines.replace(/^ {1,4}/gm, "") : lines.replace(/^(?=.)/gm, INDENT);
  if (shifted === lines) return;
  const wasRange = source.selectionStart < source.selectionEnd;
  source.selectionStart = start;
  type(shifted);
  if (wasRange) source.selectionStart = start;
}

// Tab indents only once the person is typing, so that tabbing through the page is never trapped here.
let isTyping = false;
source.addEventListener("pointerdown", () => (isTyping = true));
source.addEventListener("blur", () => (isTyping = false));
source.addEventListener("keydown", (event) => {
  if (event.isComposing || event.key === "Shift") return;
  if (event.key !== "Tab") isTyping = event.key !== "Escape";
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    document.querySelector("#test")?.click();
  } else if (event.key === "Enter") {
    const line = source.value.slice(lineStart(), source.selectionStart);
    type(`\n${line.match(/^\s*/)[0]}${line.trimEnd().endsWith(":") ? INDENT : ""}`);
  } else if (event.key === "Tab" && isTyping) {
    if (event.shiftKey || source.selectionStart < source.selectionEnd) shiftLines(event.shiftKey);
    else type(INDENT);
  } else {
    return;
  }
  event.preventDefault();
});

// The section had no height to scroll to until the replay was drawn.
testResult.addEventListener("shown", () => testResult.scrollIntoView());
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  form.addEventListener(failure, ({ detail }) => {
    const answer = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
    const text =
      answer.querySelector("body > .notice")?.textContent ??
      "The arena could not take the test just now. Your draft is kept: reload the page and try again.";
    testResult.replaceChildren(html("p", { class: "notice error", role: "alert" }, text));
    testResult.scrollIntoView();
  });
}
source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));
form.addEventListener("input", () => {
  numberLines();
  const typed = JSON.stringify({ source: source.value, name: name.value });
  withStorage((storage) => storage.setItem(keyOf(source.dataset.author), typed));
});
document.querySelector("#start-again").addEventListener("click", () => {
  source.focus();
  source.select();
  type(JSON.parse(document.querySelector("#original").textContent));
});

const draft = withStorage((storage) => {
  // What a visitor typed follows them into their account. On a shared computer, no one gets another's draft.
  const ownKey = keyOf(source.dataset.author);
  const visitors = storage.getItem(keyOf(""));
  if (visitors && source.dataset.author && !storage.getItem(ownKey)) {
    storage.setItem(ownKey, visitors);
    storage.removeItem(keyOf(""));
  }
  return JSON.parse(storage.getItem(ownKey));
});
if (draft && !("posted" in source.dataset)) [source.value, name.value] = [draft.source, draft.name];
numberLines();
