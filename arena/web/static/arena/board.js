// This module shows one position, with the drawing that its game brings. docs/game-makers/pages.md describes that drawing.

import { html, prefersStillness } from "./dom.js";
import { marksOver } from "./marks.js";

export class Board {
  #marks = [];

  // A game with no module is shown as its position's text. So is one whose module fails, with the error.
  static async load(address) {
    const failing = (error) => ({ draw() { throw error; } });
    return new Board(address ? await import(address).catch(failing) : {});
  }

  constructor(module) {
    this.module = module;
    this.element = html("div", { class: "board" });
    new ResizeObserver(() => this.#drawMarks()).observe(this.element);
  }

  // Each of `marked` is an {action, words, kind} to draw over the position.
  show(frame, scene, glideMs = 0, marked = []) {
    const before = glideMs && !prefersStillness() ? this.#places() : null;
    this.element.replaceChildren(this.#drawing(frame, scene));
    this.#marks = marked.map((mark) => ({ ...mark, picks: this.module.picks?.(mark.action) ?? [] }));
    this.#drawMarks(); // While everything is still where it will come to rest.
    if (before) this.#glide(before, glideMs);
  }

  #drawing(frame, scene) {
    try {
      return this.module.draw?.({ last: null, you: null, ...frame, ...scene }) ?? html("pre", {}, frame.position);
    } catch (error) {
      console.error(error);
      return html("pre", {}, `${frame.position}\n\nThe game's drawing, board.js, failed: ${error}`);
    }
  }

  #drawMarks() {
    this.element.querySelector(":scope > .marks")?.remove();
    if (this.#marks.length) this.element.append(marksOver(this.element, this.#marks));
  }

  #places() {
    const places = new Map();
    for (const element of this.element.querySelectorAll("[data-key]")) {
      const box = element.getBoundingClientRect();
      const centre = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
      places.set(element.dataset.key, { element, from: element.dataset.from, ...centre });
    }
    return places;
  }

  #glide(before, duration) {
    const now = this.#places();
    const gone = [...before].filter(([key]) => !now.has(key)).map(([, place]) => place);
    for (const [key, { element, from, x, y }] of now) {
      // The last case is a step backwards, where the element that vanished says where it had come from.
      const origin = before.get(key) ?? before.get(from) ?? gone.find((place) => place.from === key);
      if (!origin) {
        element.animate({ opacity: [0, 1] }, duration);
      } else if (Math.hypot(origin.x - x, origin.y - y) > 1) {
        const scale = element.ownerSVGElement?.getScreenCTM().a ?? 1;
        const offset = `${(origin.x - x) / scale}px ${(origin.y - y) / scale}px`;
        element.animate({ translate: [offset, "0 0"] }, { duration, easing: "cubic-bezier(.3, 0, .2, 1)" });
      }
    }
  }
}

export const embeddedJson = (element) => JSON.parse(element.querySelector("script").textContent);

customElements.define(
  "game-diagram",
  class extends HTMLElement {
    async connectedCallback() {
      const { frame, scene } = embeddedJson(this);
      const board = await Board.load(this.dataset.board);
      board.show(frame, scene);
      this.append(board.element);
    }
  },
);
