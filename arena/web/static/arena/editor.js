// This module runs the editor's page: the code and its tools, the draft, and the answers to Test and Submit.

import { CodeBox } from "./code_box.js";
import { html } from "./dom.js";
import { draftList, savedWhen } from "./draft_list.js";
import { TabDraft, attempt, choose, claimDrafts, importOldDrafts, ownDrafts, remove } from "./drafts.js";

const PLAIN_BOX = "plain editor";
const byId = (id) => document.getElementById(id);
const form = byId("editor");
const { source: textarea, name, bot, is_hidden: hidden, position } = form.elements;
const [testResult, failure, restored] = ["test-result", "failure", "restored"].map(byId);
const given = JSON.parse(byId("given").textContent);
const original = { ...given.original, source: given.original.source.replace(/\r\n?/g, "\n") };
const box = new CodeBox(textarea, given.vocabulary);
const draft = new TabDraft(given.address, given.title);
// A draft remembers which bot its name stood for, so that it follows a renaming and makes no second bot.
const nameOf = (saved) => given.bots[saved.bot] ?? saved.name ?? "";
const botNamed = (text) => Object.keys(given.bots).find((id) => given.bots[id].toLowerCase() === text.trim().toLowerCase());
const drawDrafts = draftList(byId("drafts"), draft, openDraft, nameOf);
const typed = () => ({ source: box.source, name: name.value, bot: bot.value, is_hidden: hidden?.checked });
// These hold the code as Test and Submit last sent it.
let tested, submitted;
let isKept = true;

// The draft

function save() {
  isKept = true;
  if (box.source === original.source) draft.discard();
  else isKept = draft.save(typed());
  byId("unkept").hidden = isKept;
  restored.hidden ||= !draft.id;
  drawDrafts();
}

function show(saved) {
  const shown = saved ?? original;
  box.source = shown.source;
  name.value = nameOf(shown);
  // A bot that was made after this page was opened is known only to the draft.
  bot.value = botNamed(name.value) ?? shown.bot ?? "";
  if (hidden) hidden.checked = Boolean(shown.is_hidden);
  // The event makes the page say again what submitting under that name would do.
  name.dispatchEvent(new Event("change", { bubbles: true }));
  restored.hidden = !saved;
  restored.querySelector("time").textContent = saved ? savedWhen(saved) : "";
  failure.hidden = byId("unkept").hidden = true;
  isKept = true;
  drawDrafts();
  if (given.failure && box.source === original.source) markFailure(given.failure);
}

function markFailure({ line, text }) {
  box.mark(Number(line), text);
  box.goTo(Number(line));
  failure.textContent = `Line ${line}: ${text}`;
  failure.hidden = false;
}

const mayReplaceCode = () => isKept || confirm("This browser could not save the code in the editor, so the code will be lost. Replace it anyway?");

function openDraft(saved) {
  if (saved.address !== draft.address) {
    choose(saved.address, saved.id);
    location.assign(saved.address);
  } else if (mayReplaceCode()) {
    draft.take(saved);
    show(saved);
    box.focus();
  }
}

function startAgain() {
  if (!mayReplaceCode()) return;
  draft.setAside();
  show(null);
  box.focus();
}

function moveTo(address, title) {
  const moved = new TabDraft(address, title);
  if (!moved.save(typed())) return alert("This browser cannot keep drafts. Copy your code, open the other page, and paste the code there.");
  moved.release();
  draft.discard();
  location.assign(address);
}

// The site has the code now. Anything that was typed after Submit was pressed stays a draft.
function forgetSubmitted() {
  for (const { id, source } of ownDrafts()) if (source === submitted) remove(id);
  if (box.source !== submitted) return;
  draft.discard();
  isKept = true;
}

box.addEventListener("edit", () => {
  failure.hidden = true;
  save();
});
name.addEventListener("input", () => (bot.value = botNamed(name.value) ?? ""));
for (const field of [name, hidden]) field?.addEventListener("input", save);
for (const button of document.querySelectorAll("[data-start-again]")) button.addEventListener("click", startAgain);
addEventListener("pagehide", () => draft.release());
// If the Back button brings this very page back, its draft may have been submitted or handed to an account since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("beforeunload", (event) => isKept || event.preventDefault());

// The tools

function usePlainBox(isPlain) {
  box.isPlain = byId("plain").checked = isPlain;
  for (const part of form.querySelectorAll("[data-command], #keys span")) part.hidden = isPlain;
}

byId("plain").addEventListener("change", ({ target }) => {
  usePlainBox(target.checked);
  attempt(() => localStorage.setItem(PLAIN_BOX, target.checked));
});
for (const button of form.querySelectorAll("[data-command]")) {
  // Taking the focus would close a phone's keyboard.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => box.run(button.dataset.command));
}
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const tests = event.ctrlKey || event.metaKey || event.target === position;
  // In any field Enter would submit the bot, which is meant only beside its name.
  if (tests || (event.target.matches("input, select") && event.target !== name)) event.preventDefault();
  if (tests) byId("test").click();
});

// Test and Submit

const notice = (text) => html("p", { class: "notice error", role: "alert" }, text);

function unmarkField() {
  const field = form.querySelector("[aria-invalid=true]");
  for (const attribute of ["aria-invalid", "aria-describedby"]) field?.removeAttribute(attribute);
  form.querySelector(".field-error")?.remove();
}

// A refusal comes as a notice. If it names a field, it moves there.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  const error = target.querySelector("[data-field]");
  const field = error && form.querySelector(`label > [name="${error.dataset.field}"]`);
  if (!field) return;
  field.after(Object.assign(error, { id: `${field.name}-error`, className: "field-error" }));
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", error.id);
  field.closest("details")?.setAttribute("open", "");
  field.focus();
});
form.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target === form || target.id === "test") unmarkField();
  if (target === form) submitted = box.source;
  if (target.id !== "test") return;
  tested = box.source;
  failure.hidden = true;
  testResult.replaceChildren(html("p", { class: "notice", role: "status" }, "Your test game is on its way."));
});
form.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
  if (target === form && detail.xhr.getResponseHeader("HX-Redirect")) forgetSubmitted();
});
for (const trouble of ["htmx:sendError", "htmx:responseError"]) {
  form.addEventListener(trouble, ({ target, detail }) => {
    if (target !== form && target.id !== "test") return;
    const answer = new DOMParser().parseFromString(detail.xhr.responseText, "text/html");
    const advice = isKept ? "Your draft is kept: reload the page" : "Copy your code, reload the page";
    const text = answer.querySelector("body > .notice")?.textContent;
    detail.target.replaceChildren(notice(text ?? `The site could not take your code just now. ${advice} and try again.`));
    detail.target.scrollIntoView({ block: "nearest" });
  });
}

// A late answer about the test before must not pass for this one's.
testResult.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.isConnected) detail.shouldSwap = false;
});
// The section has no height to scroll to until the replay is drawn.
testResult.addEventListener("shown", () => {
  const { line, text } = testResult.querySelector("[data-line]")?.dataset ?? {};
  if (box.source !== tested) {
    testResult.prepend(html("p", { class: "notice" }, "The code has changed since this test began."));
  } else if (line) {
    markFailure({ line, text });
    return failure.scrollIntoView({ block: "end" });
  }
  testResult.scrollIntoView();
});
testResult.addEventListener("click", ({ target }) => {
  const { moveTo: address, title } = target.dataset;
  if (address) moveTo(address, title);
  if (!("backToCode" in target.dataset)) return;
  byId("code").scrollIntoView();
  box.focus();
});

importOldDrafts();
claimDrafts();
byId("tools").hidden = false;
// The box may have been typed into before this script came, or hold what a refused form had sent.
const early = textarea.value === original.source ? null : typed();
usePlainBox(attempt(() => localStorage.getItem(PLAIN_BOX)) === "true");
show(early ?? draft.restore());
if (early) save();
