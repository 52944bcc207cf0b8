// This module puts Ace in front of a textarea. The textarea stays the form's field and always holds the code, so it can
// take over at any time: as the plain box that some phones and screen readers do better with.

import { botCompleter } from "./completions.js";
import { html } from "./dom.js";

function startAce(container, vocabulary) {
  // Ace's styles then come from its stylesheet, since the site's policy allows none inline.
  ace.config.set("useStrictCSP", true);
  const editor = ace.edit(container, {
    mode: "ace/mode/python",
    newLineMode: "unix",
    useWorker: false,
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Source",
  });
  const { keyWordCompleter, textCompleter } = ace.require("ace/ext/language_tools");
  const completers = [botCompleter(vocabulary, [keyWordCompleter, textCompleter])];
  editor.setOptions({ enableBasicAutocompletion: completers, enableLiveAutocompletion: completers, liveAutocompletionThreshold: 2 });
  editor.commands.on("exec", ({ args }) => {
    // While the list for the word before a dot is open, Ace would not open the one for its members.
    if (args === ".") editor.completer.detach();
    // A list that opens unasked has nothing chosen, so that Enter still begins a new line.
    if (!editor.completer.activated) editor.completer.autoSelect = false;
  });
  // These commands would take keys that belong to the browser.
  editor.commands.removeCommands(["showSettingsMenu", "openCommandPalette", "gotoline"]);
  editor.textInput.setAriaOptions({ setLabel: true });
  editor.textInput.getElement().setAttribute("aria-describedby", "keys");
  editor.session.setUseWrapMode(true);
  return editor;
}

// The box sends "edit" when a person has changed the code.
export class CodeBox extends EventTarget {
  #textarea;
  #editor;
  #marker = null;
  #isLoading = false;

  constructor(textarea, vocabulary) {
    super();
    this.#textarea = textarea;
    textarea.after(html("div"));
    this.#editor = startAce(textarea.nextElementSibling, vocabulary);
    textarea.addEventListener("input", () => this.#announce());
    let isDue = false;
    this.#editor.on("change", () => {
      if (this.#isLoading || isDue) return;
      // Replacing all makes a change for each match, and they are taken as one.
      isDue = true;
      queueMicrotask(() => {
        isDue = false;
        textarea.value = this.#editor.getValue();
        this.#announce();
      });
    });
  }

  get source() {
    return this.#textarea.value;
  }

  // Undoing stops here, so that one draft's code cannot come back in another.
  set source(text) {
    this.#textarea.value = text;
    this.#unmark();
    this.#isLoading = true;
    this.#editor.session.setValue(this.source);
    this.#isLoading = false;
  }

  get isPlain() {
    return !this.#textarea.hidden;
  }

  set isPlain(isPlain) {
    this.#textarea.hidden = !isPlain;
    this.#editor.container.hidden = isPlain;
    if (this.#editor.getValue() !== this.source) this.source = this.source;
    this.#editor.resize(true);
  }

  // Runs one of Ace's commands, by name.
  run(command) {
    this.#editor.focus();
    this.#editor.execCommand(command);
  }

  focus() {
    (this.isPlain ? this.#textarea : this.#editor).focus();
  }

  // The mark stays until the next edit. Lines count from 1.
  mark(line, text) {
    const { session } = this.#editor;
    const row = Math.min(line, session.getLength()) - 1;
    this.#unmark();
    this.#marker = session.addMarker(new ace.Range(row, 0, row, Infinity), "failing-line", "fullLine");
    session.setAnnotations([{ row, text, type: "error" }]);
    this.#editor.scrollToLine(row, true);
  }

  goTo(line) {
    const lines = this.source.split("\n");
    const indent = lines[line - 1]?.match(/^\s*/)[0].length ?? 0;
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, indent);
    if (this.isPlain) this.#textarea.setSelectionRange(start, start);
    else this.#editor.gotoLine(line, indent);
  }

  #unmark() {
    if (this.#marker === null) return;
    this.#editor.session.removeMarker(this.#marker);
    this.#editor.session.clearAnnotations();
    this.#marker = null;
  }

  #announce() {
    this.#unmark();
    this.dispatchEvent(new Event("edit"));
  }
}
