// <knockout-show> presents a knockout. For each number of ties that are told, the server sends the scenes of
// templates/knockout/scenes.html: the bracket, and then the next match-up's deciding game or the podium.

import "./account.js";
import { Board, embeddedJson } from "./board.js";
import { isForControl, takeKey } from "./keys.js";
import { ask, pause } from "./requests.js";

const STEP_MS = 400;
const FASTEST_MS = 50;
const SLOWEST_MS = 1600;
const RETRY_MS = 2000;
// A presenter's remote sends the page keys.
const KEYS = {
  " ": "goOn", arrowright: "goOn", pagedown: "goOn", enter: "goOn",
  s: "skip", end: "skip",
  arrowleft: "back", pageup: "back",
  "+": "faster", "=": "faster", "-": "slower",
  f: "toggleFullScreen",
};

// A board's height depends on the game, the table and the position.
function shrinkToFit(board, slot) {
  const observer = new ResizeObserver(() => (board.style.scale = Math.min(1, slot.clientHeight / board.offsetHeight || 1)));
  observer.observe(board);
  observer.observe(slot);
}

// The games of one scene are played side by side. Nothing on screen says how long they are.
class Stage {
  index = 0;

  static async load(scene, boardAddress) {
    const games = await Promise.all([...scene.querySelectorAll(".playing")].map(async (slot) => {
      const board = await Board.load(boardAddress);
      slot.append(board.element);
      shrinkToFit(board.element, slot);
      return { board, ...embeddedJson(slot) };
    }));
    return Object.assign(new Stage(), { scene, games, end: Math.max(0, ...games.map(({ steps }) => steps.length)) });
  }

  show(index, glideMs = 0) {
    this.index = index;
    for (const { board, frames, steps, seats } of this.games.filter(({ steps }) => !glideMs || index <= steps.length)) {
      const at = Math.min(index, steps.length);
      board.show(frames[at], { seats, last: at ? { ...steps[at - 1], picture: frames[at - 1].picture } : null }, glideMs);
    }
    for (const output of this.scene.querySelectorAll("output")) {
      const { board, frames } = this.games[output.dataset.game];
      const isOver = index >= frames.length - 1;
      output.value = isOver ? output.dataset.final : (board.module.scores?.(frames[index].picture)[output.dataset.index] ?? "");
      const unit = output.parentElement.querySelector("[data-one]");
      unit.textContent = output.value === "1" ? unit.dataset.one : unit.dataset.many;
    }
  }
}

class KnockoutShow extends HTMLElement {
  // The scene is one of welcome, loading, bracket, game, verdict and podium.
  #state = "welcome";
  #stepMs = STEP_MS;
  #timer = null;
  #told;
  #stage;
  // These scenes follow a verdict. They are asked for as soon as the verdict is shown.
  #coming;

  connectedCallback() {
    this.#told = Number(this.dataset.told);
    this.screen = this.querySelector("main");
    this.roundButton = this.querySelector("[data-do=finishRound]");
    this.querySelector("nav").addEventListener("click", ({ target, detail }) => {
      const button = target.closest("[data-do]");
      // After a mouse's click, Enter must not press the same button again.
      if (detail) button?.blur();
      // A double click must not pass for the second press that revealing a round asks for.
      if (button && !(button === this.roundButton && detail > 1)) this[button.dataset.do]();
    });
    document.addEventListener("keydown", (event) => {
      const deed = KEYS[event.key.toLowerCase()];
      if (!deed || isForControl(event)) return;
      if (event.key === "Enter" && event.target.closest("a, button")) return;
      takeKey(event);
      // A key that is held down would run through the results.
      if (!event.repeat) this[deed]();
    });
  }

  goOn() {
    if (this.#state === "welcome") {
      if (!document.fullscreenElement) this.toggleFullScreen();
      this.#open(this.#fetch(this.#told));
    } else if (this.#state === "bracket" && this.#stage) {
      this.#turnTo("game");
      this.#stage.show(0);
      if (this.#stage.end) this.#play(3);
    } else if (this.#state === "bracket" && this.#scene("podium")) this.#turnTo("podium");
    else if (this.#state === "game" && this.#timer) this.#pause();
    else if (this.#state === "game") this.#step();
    else if (this.#state === "verdict") this.#open(this.#coming);
  }

  skip() {
    if (this.#state !== "game") return;
    this.#stage.show(this.#stage.end);
    this.#announce();
  }

  back() {
    if (["welcome", "loading"].includes(this.#state)) return;
    this.#open(this.#fetch(Math.max(0, this.#told - (this.#state === "bracket"))));
  }

  finishRound() {
    // The button asks for a second press, since a dialog would end the full screen.
    if (!this.roundButton.classList.contains("danger")) return this.#offerRound(true);
    this.#open(this.#fetch(Number(this.#scene("bracket").dataset.roundEnds), "POST"));
  }

  faster() {
    this.#stepMs = Math.max(FASTEST_MS, this.#stepMs / 2);
  }

  slower() {
    this.#stepMs = Math.min(SLOWEST_MS, this.#stepMs * 2);
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen?.().catch(() => {});
  }

  #offerRound(isSure = false) {
    const button = this.roundButton;
    button.hidden = this.#state !== "bracket" || !this.#scene("bracket").dataset.roundEnds;
    button.classList.toggle("danger", isSure);
    button.textContent = isSure ? "Press again to make these results public" : "Reveal the rest of the round";
  }

  #enter(state) {
    this.#state = this.dataset.state = state;
    this.#offerRound();
  }

  #scene(name) {
    return this.screen.querySelector(`[data-scene=${name}]`);
  }

  #turnTo(name) {
    for (const scene of this.screen.children) scene.hidden = scene.dataset.scene !== name;
    this.#enter(name);
  }

  #play(beats = 1) {
    this.#timer = setTimeout(() => this.#step(), beats * this.#stepMs);
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #step() {
    const stage = this.#stage;
    stage.show(Math.min(stage.end, stage.index + 1), 0.8 * this.#stepMs);
    if (stage.index < stage.end) this.#play();
    else this.#announce();
  }

  #announce() {
    this.#pause();
    this.#enter("verdict");
    this.#scene("game").classList.add("is-over");
    this.#scene("game").querySelector(".verdict > div").hidden = false;
    this.#coming = this.#fetch(this.#told + 1, "POST");
  }

  // A POST reveals that many ties. Sending it twice does no harm, so it is tried until it gets through.
  async #fetch(told, method = "GET") {
    const alert = this.querySelector("[role=alert]");
    for (;;) {
      const { ok, text, trouble } = await ask(this.dataset.scenes + told, { method, csrf: this.dataset.csrf });
      const problem = trouble === "logged out"
        ? "You are logged out. Log in as an organiser in another tab, and the show will continue."
        : "The site did not answer. Trying again.";
      alert.textContent = ok ? "" : problem;
      if (ok) return { told, scenes: text };
      await pause(RETRY_MS);
    }
  }

  async #open(answer) {
    this.#pause();
    this.#enter("loading");
    const { told, scenes } = await answer;
    this.#told = told;
    this.screen.innerHTML = scenes;
    history.replaceState(null, "", `?told=${told}`);
    this.#stage = this.#scene("game") && (await Stage.load(this.#scene("game"), this.dataset.board));
    this.#turnTo("bracket");
  }
}

customElements.define("knockout-show", KnockoutShow);
