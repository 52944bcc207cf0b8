// The viewer steps through a playback, as arena/viewer/playback.py makes it: board, controls, clocks, actions and graph.
// With an analysis, as arena/viewer/analysis.py adds it, it also steps through each mistake's better line.

import { html, svg } from "./dom.js";
import { isForControl, takeKey } from "./keys.js";
import { headlines, mistakeCard } from "./mistakes.js";
import { swingGraph } from "./swing.js";
import { STAND_IN, faultSentence, turnList } from "./turns.js";
import { inWords } from "./words.js";

const STEP_MS = 700;
const SPEEDS = [0.5, 1, 2, 4, 8];
const ICONS = {
  first: "M5 5h3v14H5zM19 5v14L9 12z",
  back: "M15 4l2 2-6 6 6 6-2 2-8-8z",
  play: "M7 4v16l13-8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  next: "M9 4 7 6l6 6-6 6 2 2 8-8z",
  last: "M16 5h3v14h-3zM5 5v14l10-7z",
};
const icon = (name) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

function shareInSight(element) {
  const { top, bottom, height } = element.getBoundingClientRect();
  return Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
}

// Returns the playback with the positions and actions that one seat saw. With no seat it stays whole.
function asSeenBy(playback, seat) {
  const view = playback.views[seat];
  if (!view) return playback;
  const frames = playback.frames.map((frame, index) => ({ ...frame, ...view.frames[index] }));
  const steps = playback.steps.map((step, index) =>
    ({ ...step, action: view.actions[index], logs: step.seat === seat ? step.logs : [] }));
  return { ...playback, frames, steps };
}

// It sends "step" whenever it has drawn a position. An "analysed" event at its root brings it a new playback.
export class Viewer extends EventTarget {
  index = 0;
  // This many actions of the better line from `index` are on the board. At 0 the board shows the game.
  depth = 0;
  // This is the position on the board, in the game or in a better line.
  frame = null;
  // Nothing then tells what is still to come.
  hidesResult = false;
  #timer = null;

  constructor(root, board, playback, you = null) {
    super();
    Object.assign(this, { root, board, you });
    const button = (name, label, onclick) =>
      html("button", { type: "button", "aria-label": label, title: label, onclick }, icon(name));
    this.toggle = button("play", "Play", () => this.playOrPause());
    this.speed = html("select", { "aria-label": "Speed" },
      SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 1 }, `${speed}×`)));
    this.scrubber = html("input", {
      type: "range", min: 0, "aria-label": "Position", oninput: () => this.seek(this.scrubber.valueAsNumber),
    });
    this.viewpoint = html("select", { onchange: () => this.#reload(this.whole) }, html("option", { value: "" }, "Nothing hidden"),
      playback.seats.map(({ name, side }, seat) => html("option", { value: seat }, `As ${side} (${name}) saw it`)));
    this.viewpointLabel = html("label", { class: "viewpoint" }, "Watch", this.viewpoint);
    this.counter = html("span", { class: "counter" });
    this.caption = html("p", { class: "caption", "aria-live": "polite" });
    this.clocks = html("div", { class: "clocks" });
    this.clocksLabel = html("small", { class: "clocks-label" }, "Thinking time left");
    this.position = html("code", { class: "position", title: "This is the position as text. Click it to select it, and then copy it." });
    this.turnsSlot = html("div", { class: "turns-slot" });
    this.graphSlot = html("div", { class: "graph-slot" });
    this.panel = html("div", { class: "panel" }, this.clocksLabel, this.clocks, this.turnsSlot, this.graphSlot, this.position);
    const controls = html("div", { class: "controls" }, this.scrubber, this.counter,
      button("first", "First position", () => this.seek(0)),
      button("back", "Previous action", () => this.step(-1)),
      this.toggle,
      button("next", "Next action", () => this.step(1)),
      button("last", "Last position", () => this.seek(this.end)),
      this.speed);
    this.headlineSlot = html("div", { class: "headline-slot" });
    this.cardSlot = html("div", { class: "card-slot" });
    this.deck = html("div", { class: "deck" }, this.caption, controls, this.viewpointLabel, this.cardSlot);
    root.dataset.game = playback.game;
    root.append(this.headlineSlot, html("div", { class: "viewer" }, board.element, this.deck, this.panel));
    this.load(playback);
    // The event is caught on its way down, since a click on a legal action removes that button.
    root.addEventListener("click", (event) => this.#keepBoardInSight(event), true);
    root.addEventListener("analysed", ({ detail }) => this.#reload(detail));
  }

  #reload(playback) {
    this.load(playback);
    this.show(this.index);
  }

  // A finished game can be watched as this seat saw it.
  get #seenBy() {
    return this.viewpoint.value ? Number(this.viewpoint.value) : null;
  }

  get end() {
    return this.playback.steps.length;
  }

  get isPlaying() {
    return this.#timer !== null;
  }

  // Takes a playback, or a longer or analysed one of the same game. Nothing is drawn until the next step.
  load(whole) {
    const playback = asSeenBy(whole, this.#seenBy);
    Object.assign(this, { whole, playback });
    this.viewpointLabel.hidden = !whole.views.length;
    this.scrubber.max = this.end;
    this.turns = turnList(playback, (index) => this.seek(index));
    this.graph = swingGraph(playback, (index) => this.seek(index));
    this.turnsSlot.replaceChildren(this.turns.element);
    this.graphSlot.replaceChildren(...this.graph.elements);
    if (!playback.analysis) return;
    this.card = mistakeCard(this);
    this.cardSlot.replaceChildren(this.card.element);
    this.leadWith(null);
  }

  // Puts the mistake at `index` first in the headline, if there is a mistake at that index.
  leadWith(index) {
    if (!this.playback.analysis) return;
    this.headlineSlot.replaceChildren(...headlines(this.playback, this.mistakeAt(index), (wanted) => this.seek(wanted)));
  }

  // Returns the mistake that is made in the position after `index` actions, if any.
  mistakeAt(index) {
    if (this.hidesResult) return undefined;
    return this.playback.analysis?.mistakes.find((mistake) => mistake.index === index);
  }

  // Goes to the next mistake, or with -1 to the previous one.
  jump(direction) {
    const beyond = this.playback.analysis.mistakes.filter(({ index }) => Math.sign(index - this.index) === direction);
    if (beyond.length) this.seek(beyond.at(direction > 0 ? 0 : -1).index);
  }

  explore(depth) {
    this.seek(this.index, depth);
  }

  step(direction) {
    if (this.depth) this.explore(this.depth + direction);
    else this.seek(this.index + direction);
  }

  seek(index, depth = 0) {
    this.pause();
    this.show(index, depth);
  }

  show(wanted, wantedDepth = 0) {
    const { frames, steps, seats } = this.playback;
    const index = Math.max(0, Math.min(this.end, wanted));
    const mistake = this.mistakeAt(index);
    const line = mistake?.line ?? [];
    const depth = Math.min(wantedDepth, line.length);
    const isOneStep = Math.abs(index - this.index) + Math.abs(depth - this.depth) === 1;
    Object.assign(this, { index, depth });
    const path = [...frames.slice(0, index + 1), ...line.slice(0, depth).map(({ frame }) => frame)];
    const frame = (this.frame = path.at(-1));
    const last = path.length > 1 ? { ...(depth ? line[depth - 1] : steps[index - 1]), picture: path.at(-2).picture } : null;
    const mark = (action, kind) => ({ action, kind, words: inWords(this.playback, action) });
    const marked = mistake && !depth ? [mark(mistake.played, "played"), mark(line[0].action, "advised")] : [];
    this.board.element.classList.toggle("imagined", depth > 0);
    this.board.show(frame, { seats, last, you: this.#seenBy ?? this.you }, isOneStep ? Math.min(380, 0.8 * this.#stepMs) : 0, marked);
    this.scrubber.value = index;
    this.counter.textContent = this.hidesResult ? index : `${index} / ${this.end}`;
    this.position.textContent = frame.position;
    this.caption.textContent = this.#describe(frame, last);
    this.clocksLabel.hidden = !frame.clocks;
    this.clocks.replaceChildren(...seats.map(({ name, side }, seat) =>
      html("div", { class: seat === frame.player && "to-act" },
        html("i", { class: `chip seat-${seat}`, title: side }), html("span", { title: name }, this.playback.seats[seat].label),
        frame.clocks && html("b", { title: "CPU seconds left" }, frame.clocks[seat].toFixed(2), html("small", {}, " s")))));
    this.card?.point(index, depth);
    this.turns.point(index);
    this.graph.point(index);
    this.dispatchEvent(new Event("step"));
  }

  #describe(frame, last) {
    const { seats, result, fault, blunder } = this.playback;
    const isEnd = this.index === this.end;
    const [made, coming] = [this.mistakeAt(this.index - 1), this.mistakeAt(this.index)];
    if (isEnd && fault) return `${faultSentence(this.playback, fault, seats[fault.seat].side)} An error loses the game. ${result}`;
    const deed = last && `${seats[last.seat].side}: ${inWords(this.playback, last.action)}${last.is_stand_in ? STAND_IN : ""}`;
    if (this.depth) return `With the better action, step ${this.depth} of ${coming.line.length}, ${deed}.`;
    const action = last ? `Action ${this.index}, ${deed}.` : "The start of the game.";
    if (coming) return `Next is action ${this.index + 1}, ${seats[coming.seat].side}: ${inWords(this.playback, coming.played)} (${coming.label}).`;
    if (made && !isEnd) return `Action ${this.index}, ${deed} (${made.label}).`;
    if (this.hidesResult && !isEnd) return action;
    if (blunder === this.index - 1) return `${action} This action lost the game.`;
    if (isEnd) return `${action} ${result}`;
    if (frame.winnable == null) return action;
    return `${action} ${frame.winnable ? "The team can still win." : "The team can no longer win."}`;
  }

  get #stepMs() {
    return STEP_MS / this.speed.value;
  }

  play() {
    const advance = () => {
      this.show(this.index + 1);
      if (this.index === this.end || !this.root.isConnected) this.pause();
      else this.#setTimer(setTimeout(advance, this.#stepMs));
    };
    this.#setTimer(setTimeout(advance, this.#stepMs / 2));
  }

  pause() {
    this.#setTimer(null);
  }

  playOrPause() {
    if (this.isPlaying) return this.seek(this.index);
    this.play();
    this.show(this.index === this.end ? 0 : this.index);
  }

  #setTimer(timer) {
    const hasChanged = !timer !== !this.#timer;
    clearTimeout(this.#timer);
    this.#timer = timer;
    if (!hasChanged) return;
    this.toggle.replaceChildren(icon(timer ? "pause" : "play"));
    this.toggle.ariaLabel = this.toggle.title = timer ? "Pause" : "Play";
    // A screen reader could not keep up with a running game.
    this.caption.ariaLive = timer ? "off" : "polite";
  }

  get #keys() {
    return {
      // At a table, a stray Space must not take the person back to the start.
      " ": () => (this.you === null || this.index < this.end) && this.playOrPause(),
      arrowleft: () => this.step(-1),
      arrowright: () => this.step(1),
      home: () => this.seek(0),
      end: () => this.seek(this.end),
      ...(this.playback.analysis && !this.hidesResult && {
        n: () => this.jump(1),
        p: () => this.jump(-1),
        b: () => this.explore(this.depth ? 0 : 1),
        escape: () => this.explore(0),
      }),
    };
  }

  // Unless it `ownsPage`, it has the keys only while its board is in sight, and leaves Home and End to the page.
  listenForKeys(ownsPage = true) {
    const listener = (event) => {
      if (!this.root.isConnected) return document.removeEventListener("keydown", listener);
      if (event.defaultPrevented || isForControl(event)) return;
      const isOwn = ownsPage || this.root.contains(event.target);
      const isShared = [" ", "ArrowLeft", "ArrowRight"].includes(event.key) && shareInSight(this.board.element) > 0.4;
      const act = (isOwn || isShared) && this.#keys[event.key.toLowerCase()];
      if (!act) return;
      takeKey(event);
      if (event.key !== " " || !event.repeat) act();
    };
    document.addEventListener("keydown", listener);
  }

  // On a phone, the page's heading pushes the board and its caption off the screen.
  bringIntoView() {
    if (shareInSight(this.board.element) < 0.95 || shareInSight(this.caption) < 0.95) this.board.element.scrollIntoView();
  }

  // On a phone, what was tapped may lie far below the board that it changes.
  #keepBoardInSight({ target }) {
    const least = target.closest(".turns button, .swing, .legal button, .headline button") ? 0.95 : target.closest(".mistakes button") ? 0.6 : 0;
    if (shareInSight(this.board.element) < least) this.board.element.scrollIntoView({ block: "nearest" });
  }
}
