// Makes a textarea fit for Python: line numbers, indenting, and a draft that survives a reload.

const INDENT = "    ";
const source = document.querySelector("#source");
const { form } = source;
const gutter = document.querySelector(".gutter");
const name = form.elements.name;

// Storage can be full or forbidden, and the editor must work all the same.
function withStorage(use) {
  try {
    return use(localStorage, source.dataset.draft);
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

source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));
form.addEventListener("input", () => {
  numberLines();
  withStorage((storage, key) => storage.setItem(key, JSON.stringify({ source: source.value, name: name.value })));
});
document.querySelector("#start-again").addEventListener("click", () => {
  source.focus();
  source.select();
  type(JSON.parse(document.querySelector("#original").textContent));
});

const draft = "posted" in source.dataset ? null : withStorage((storage, key) => JSON.parse(storage.getItem(key)));
if (draft) [source.value, name.value] = [draft.source, draft.name];
numberLines();
