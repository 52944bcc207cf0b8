// <game-table> shows a person's game against bots. It turns clicks into the actions that the server allows.
// It sends "over" when the game ends.

import { Board, embeddedJson } from "./board.js";
import { ignoreSecondClicks } from "./clicks.js";
import { html } from "./dom.js";
import { TableLink } from "./table_link.js";
import { Viewer } from "./viewer.js";
import { inWords } from "./words.js";

const NAMED_ACTIONS = 4;

const button = (text, onclick, kind) => html("button", { type: "button", class: kind, onclick }, text);

// This prompt is for a board that words no prompts of its own.
function plainPrompt({ picked, actions }, playback) {
  const first = actions.slice(0, NAMED_ACTIONS).map((action) => inWords(playback, action));
  const named = `${first.join(", ")}${actions.length > NAMED_ACTIONS ? " and so on" : ""}`;
  return `Click something that is marked to ${picked.length ? "finish the" : "choose an"} action: ${named}.`;
}

class GameTable extends HTMLElement {
  #picked = [];
  // This says why the server refused the last click.
  #refusal = "";
  #usesKeyboard = false;

  async connectedCallback() {
    this.link = new TableLink(this.dataset.state, this.dataset.csrf, embeddedJson(this));
    this.board = await Board.load(this.dataset.board);
    this.viewer = new Viewer(this, this.board, this.link.table.playback, this.link.table.you);
    this.viewer.speed.value = 2;
    this.alert = html("p", { role: "alert" });
    this.prompt = html("p", { role: "status" });
    this.buttons = html("div", { class: "row" });
    this.list = html("div", { class: "row legal" });
    this.details = html("details", { open: !this.board.module.picks }, html("summary", {}, "All legal actions"), this.list);
    this.viewer.deck.prepend(html("div", { class: "prompt" }, this.alert, this.prompt, this.buttons), this.details);
    this.resignButton = button("Resign", () => this.#resign(), "small danger");
    this.viewer.deck.append(html("div", { class: "row watching" }, this.resignButton));
    this.viewer.addEventListener("step", () => this.#offer());
    this.link.addEventListener("change", () => this.#update());
    this.#listen();
    this.viewer.show(this.viewer.end);
    if (!this.link.table.playback.result) this.#bringIntoView();
    this.link.run();
  }

  #listen() {
    ignoreSecondClicks(this, ".board, .prompt, .legal");
    this.viewer.listenForKeys();
    this.addEventListener("pointerdown", () => (this.#usesKeyboard = false));
    this.board.element.addEventListener("click", ({ target }) => {
      // What is marked may hold other named things, as a seat holds its cards.
      const element = target.closest(".pickable, .picked") ?? target.closest("[data-pick]");
      this.#pick(element?.dataset.pick);
    });
    this.addEventListener("keydown", (event) => {
      if (!["Enter", " "].includes(event.key) || !event.target.closest(".board, .prompt, .legal")) return;
      this.#usesKeyboard = true;
      if (!event.target.dataset.pick) return;
      event.preventDefault();
      event.stopPropagation();
      this.#pick(event.target.dataset.pick);
    });
    // The listener is not on the table itself, since drawing throws away what was clicked, and the focus.
    document.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !this.#picked.length) return;
      this.#picked = [];
      this.#refusal = "";
      this.viewer.show(this.viewer.index);
    });
  }

  // On a phone, the page's heading would push the prompt over the board.
  #bringIntoView() {
    const prompt = this.prompt.parentElement.getBoundingClientRect();
    const board = this.board.element.getBoundingClientRect();
    if (board.bottom > innerHeight || (prompt.top < board.bottom && prompt.left < board.right)) this.board.element.scrollIntoView();
  }

  get #legal() {
    return this.viewer.index === this.viewer.end && !this.link.unsent ? this.link.table.legal : [];
  }

  // Returns the legal actions that begin with these picks, each with the picks that it still needs.
  #after(picked) {
    return this.#legal
      .map((action) => ({ action, picks: this.board.module.picks?.(action) ?? [] }))
      .filter(({ picks }) => picks.length && picked.every((name, index) => picks[index] === name))
      .map(({ action, picks }) => ({ action, rest: picks.slice(picked.length) }));
  }

  // Returns what the board's module is told, as board.js describes it.
  #turn(picked = this.#picked) {
    const { playback, you } = this.link.table;
    const actions = picked.length ? this.#after(picked).map(({ action }) => action) : this.#legal;
    return { picture: playback.frames.at(-1).picture, seats: playback.seats, you, picked, actions };
  }

  #pick(name) {
    if (!this.#legal.length) return;
    const isDropped = !name || this.#picked.includes(name);
    const wanted = [...this.#picked, name];
    // Another piece may be picked in place of this one, but what is not marked never completes an action.
    const isAnother = this.#after([name]).some(({ rest }) => rest.length);
    const picked = isDropped ? [] : this.#after(wanted).length ? wanted : isAnother && [name];
    // The engine knows why a click does not fit, so it is asked for the action that the click stands for.
    // What is picked stays so meanwhile.
    const attempt = !picked && this.board.module.attempt?.(this.#turn(wanted));
    if (attempt && !this.#legal.includes(attempt)) return this.#send({ action: attempt, seen: this.viewer.end });
    this.#picked = picked || [];
    this.#refusal = picked ? "" : "You cannot choose that now. Click something that is marked.";
    const complete = this.#after(this.#picked).find(({ rest }) => !rest.length);
    if (complete) this.#act(complete.action);
    else this.viewer.show(this.viewer.index);
  }

  #act(action) {
    this.#picked = [];
    this.#send({ action, seen: this.viewer.end });
  }

  #resign() {
    if (!confirm(`${this.dataset.resigning} Resign?`)) return;
    this.#picked = [];
    this.viewer.seek(this.viewer.end);
    this.#send({ resign: 1 });
  }

  #send(fields) {
    this.#refusal = "";
    this.link.send(fields);
    this.viewer.show(this.viewer.index);
  }

  #update() {
    const { viewer } = this;
    const { table, trouble } = this.link;
    const wasAtEnd = viewer.index === viewer.end;
    const { steps, result, faults } = table.playback;
    const isNews = steps.length > viewer.end || result !== viewer.playback.result || faults.length > viewer.playback.faults.length;
    this.#refusal = trouble || !table.error ? "" : (this.board.module.refusal?.(table.error) ?? table.error);
    if (isNews) this.#picked = [];
    if (isNews) viewer.load(table.playback);
    if (isNews && result) this.dispatchEvent(new Event("over"));
    if (wasAtEnd && viewer.index + 1 < viewer.end) viewer.play();
    if (wasAtEnd) viewer.show(viewer.index + 1);
    else this.#say();
  }

  // Marks what can be clicked on a freshly drawn board.
  #offer() {
    if (!this.#legal.length && !this.link.unsent) this.#picked = [];
    const { module } = this.board;
    const options = this.#after(this.#picked);
    const next = new Set(options.map(({ rest }) => rest[0]));
    const drawn = new Set();
    for (const element of this.board.element.querySelectorAll("[data-pick]")) {
      const name = element.dataset.pick;
      const isPicked = this.#picked.includes(name);
      if (drawn.has(name) || !(next.has(name) || isPicked)) continue;
      drawn.add(name);
      element.classList.add(isPicked ? "picked" : "pickable");
      element.setAttribute("role", "button");
      element.setAttribute("tabindex", 0);
      element.setAttribute("aria-pressed", isPicked);
      if (element.dataset.label) element.setAttribute("aria-label", element.dataset.label);
    }
    const labelled = [...next].map((name) => [name, module.button?.(name, this.#turn()) || (!drawn.has(name) && name)]);
    this.choices = labelled.filter(([, label]) => label).map(([name, label]) => button(label, () => this.#pick(name), "primary"));
    if (this.#picked.length) this.choices.push(button("Put it back", () => this.#pick()));
    const { playback } = this.link.table;
    this.list.replaceChildren(...this.#legal.map((action) =>
      html("button", { type: "button", class: "small", title: `In code: ${action}`, onclick: () => this.#act(action) }, inWords(playback, action))));
    this.#say();
    // Drawing threw the focused element away.
    if (this.#usesKeyboard && document.activeElement === document.body && this.#legal.length) {
      this.querySelector(".pickable, .prompt button, .legal button")?.focus({ preventScroll: true });
    }
  }

  #say() {
    this.details.hidden = this.resignButton.hidden = Boolean(this.link.table.verdict);
    const [advice, ...controls] = this.#advice();
    // Writing the same words again would have a screen reader repeat them, and new buttons would lose the focus.
    const isSame = advice === this.prompt.textContent;
    if (!isSame) this.prompt.textContent = advice;
    if (!isSame || this.#legal.length) this.buttons.replaceChildren(...controls);
    if (this.alert.textContent !== this.#refusal) this.alert.textContent = this.#refusal;
  }

  // Returns what the prompt says, and then its buttons.
  #advice() {
    const { viewer } = this;
    const { table, unsent, trouble } = this.link;
    const { playback, waiting, verdict } = table;
    if (trouble) return this.#adviceInTrouble();
    if (playback.result && (viewer.index === viewer.end || !viewer.isPlaying)) return [`${verdict} The game is over.`];
    if (viewer.index < viewer.end) {
      const back = (text) => button(text, () => viewer.seek(viewer.end));
      if (viewer.isPlaying) return ["Watch the board.", back("Skip ahead")];
      return ["This is an earlier position, so nothing can be played here.", back("Back to the game")];
    }
    if (unsent) return [unsent.action ? "Sending your move." : unsent.resign ? "Resigning." : "Asking the bot again."];
    const toAct = playback.seats[playback.frames.at(-1).player];
    if (table.is_given_up) {
      return [`The site could not play the turn of ${toAct.name}. Neither you nor the bot did anything wrong, ` +
        "and your game is saved. If trying again does not help, tell an organiser.",
      button("Try the bot's turn again", () => this.#send({ retry: 1 }), "primary")];
    }
    if (verdict) return [`${verdict} The bots are finishing the game.`];
    if (!table.legal.length) return [`Waiting for ${toAct.name} (${toAct.side}). ${waiting}`];
    if (!this.board.module.picks) return ["Your turn. Click one of the legal actions to take it."];
    const text = this.board.module.prompt?.(this.#turn()) || plainPrompt(this.#turn(), playback);
    return [this.#picked.length ? text : `Your turn. ${text}`, ...this.choices];
  }

  #adviceInTrouble() {
    const { unsent, trouble } = this.link;
    const { owner, login } = this.dataset;
    const move = unsent?.action ? ` Your move (${inWords(this.link.table.playback, unsent.action)}) will be sent` : unsent?.resign ? " Your resignation will be sent" : "";
    if (trouble === "silence") {
      return [`The site cannot be reached. Keep this page open.${move || " The game will go on"} when the connection is back.`];
    }
    const cause = trouble === "logged out" ? "You are logged out." : "This game belongs to another account.";
    // The link opens another tab, so that this tab keeps the move.
    return [`${cause} Log in as ${owner}, and come back to this tab.${move || " The game will go on"} then.`,
      html("a", { class: "button primary", href: login, target: "_blank" }, "Log in")];
  }
}

customElements.define("game-table", GameTable);
