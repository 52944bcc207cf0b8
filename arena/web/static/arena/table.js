// <game-table>: a person's game against bots. The server says what is legal; this only turns clicks into it.
// It sends "over" when the game ends.

import { Board, embeddedJson } from "./board.js";
import { html } from "./dom.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 400;
const SLOWEST_POLL_MS = 4000;

class GameTable extends HTMLElement {
  #picked = [];
  #isSending = false;
  #problem = "";
  #usesKeyboard = false;
  #pollMs = POLL_MS;
  #poll;

  async connectedCallback() {
    this.table = embeddedJson(this);
    this.board = await Board.load(this.dataset.board);
    this.viewer = new Viewer(this, this.board, this.table.playback, this.table.you);
    this.viewer.speed.value = 2;
    this.prompt = html("p", { role: "status" });
    this.buttons = html("div", { class: "row" });
    this.list = html("div", { class: "row legal" });
    this.details = html("details", { open: !this.board.module.picks }, html("summary", {}, "All legal actions"), this.list);
    this.viewer.deck.prepend(html("div", { class: "prompt" }, this.prompt, this.buttons, this.details));
    this.viewer.addEventListener("step", () => this.#offer());
    this.viewer.listenForKeys(document);
    this.addEventListener("pointerdown", () => (this.#usesKeyboard = false));
    this.board.element.addEventListener("click", (event) => this.#pick(event.target.closest("[data-pick]")?.dataset.pick));
    this.addEventListener("keydown", (event) => {
      this.#usesKeyboard = true;
      if (event.key === "Escape") this.#pick();
      if (["Enter", " "].includes(event.key) && event.target.dataset.pick) {
        event.preventDefault();
        event.stopPropagation();
        this.#pick(event.target.dataset.pick);
      }
    });
    this.viewer.show(this.viewer.end);
    this.#awaitBots();
  }

  get #legal() {
    return this.viewer.index === this.viewer.end && !this.#isSending ? this.table.legal : [];
  }

  // The legal actions that begin with these picks, each with the picks that it still needs.
  #after(picked) {
    return this.#legal
      .map((action) => ({ action, picks: this.board.module.picks?.(action) ?? [] }))
      .filter(({ picks }) => picks.length && picked.every((name, index) => picks[index] === name))
      .map(({ action, picks }) => ({ action, rest: picks.slice(picked.length) }));
  }

  #pick(name) {
    if (!this.#legal.length) return;
    const tries = this.#picked.includes(name) ? [] : [[...this.#picked, name], [name]];
    this.#picked = tries.find((picked) => this.#after(picked).length) ?? [];
    const complete = this.#after(this.#picked).find(({ rest }) => !rest.length);
    if (complete) this.#act(complete.action);
    else this.viewer.show(this.viewer.index);
  }

  // Marks what can be clicked on a freshly drawn board.
  #offer() {
    if (!this.#legal.length) this.#picked = [];
    const next = new Set(this.#after(this.#picked).map(({ rest }) => rest[0]));
    for (const element of this.board.element.querySelectorAll("[data-pick]")) {
      const isPicked = this.#picked.includes(element.dataset.pick);
      if (!next.delete(element.dataset.pick) && !isPicked) continue;
      element.classList.add(isPicked ? "picked" : "pickable");
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", 0);
      element.setAttribute("aria-pressed", isPicked);
      if (element.dataset.label) element.setAttribute("aria-label", element.dataset.label);
    }
    const button = (text, onclick, kind) => html("button", { type: "button", class: kind, onclick }, text);
    this.buttons.replaceChildren(...[...next].map((name) => button(name, () => this.#pick(name), "primary")));
    this.list.replaceChildren(...this.#legal.map((action) => button(action, () => this.#act(action), "small")));
    this.details.hidden = Boolean(this.table.playback.result);
    this.prompt.textContent = this.#problem || this.#advice();
    // Drawing threw the focused element away.
    if (this.#usesKeyboard && document.activeElement === document.body) {
      this.querySelector(".pickable, .prompt button")?.focus({ preventScroll: true });
    }
  }

  #advice() {
    const { playback, legal, waiting } = this.table;
    const { index, end, isPlaying } = this.viewer;
    if (index < end) return isPlaying ? "Watch the board." : "Go to the last position to play on.";
    if (playback.result) return `The game is over. ${playback.result}`;
    if (this.#isSending || !legal.length) return `Waiting for the bot. ${waiting}`;
    if (!this.board.module.picks) return "Your turn. Choose an action.";
    return this.#picked.length ? "Now choose where it goes, or click it again." : "Your turn. Choose something that is marked.";
  }

  async #act(action) {
    const body = new URLSearchParams({ action, seen: this.viewer.end, csrfmiddlewaretoken: this.dataset.csrf });
    this.#isSending = true;
    this.viewer.show(this.viewer.index);
    await this.#ask({ method: "POST", body });
  }

  async #ask(options) {
    let table = this.table;
    try {
      table = await (await fetch(this.dataset.state, options)).json();
      this.#problem = table.error ?? "";
    } catch {
      this.#problem = "The arena did not answer. Your game is safe; trying again.";
      table = { ...table, legal: [] };
    }
    const { viewer } = this;
    const wasAtEnd = viewer.index === viewer.end;
    const isNews = table.playback.steps.length > viewer.end || table.playback.result !== viewer.playback.result;
    this.table = table;
    this.#isSending = false;
    this.#pollMs = isNews ? POLL_MS : Math.min(SLOWEST_POLL_MS, this.#pollMs * 1.2);
    if (isNews) viewer.load(table.playback);
    if (isNews && table.playback.result) this.dispatchEvent(new Event("over"));
    if (wasAtEnd && viewer.index + 1 < viewer.end) viewer.play();
    if (wasAtEnd) viewer.show(viewer.index + 1);
    this.#awaitBots();
  }

  #awaitBots() {
    clearTimeout(this.#poll);
    if (!this.table.legal.length && !this.table.playback.result) this.#poll = setTimeout(() => this.#ask(), this.#pollMs);
  }
}

customElements.define("game-table", GameTable);
