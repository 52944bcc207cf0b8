// This module shows one position, with the module static/board.js in its game's pages. That module exports:
//
//   draw(scene)    Returns a new element. The scene has
//                    picture  the engine's Game.picture of the position
//                    player   the seat to act, or null at the end
//                    seats    a {name, side} for each seat
//                    last     null, or the {action, seat, picture} that led here, with the picture before it
//                    you      the person's seat at a table, or null
//   picks(action)  Optional. The names of the things to click, in order, to take that action.
//                  An analysis draws its better actions over those things.
//   prompt(turn)   Optional. What a click will do, in words, at a table. The turn has picture, seats and you, and
//                    picked   the names that are picked so far
//                    actions  the legal actions that begin with those picks
//   button(name, turn)  Optional. A label, to offer that name as a button as well.
//   attempt(turn)  Optional. For picks that begin no legal action, the action that they stand for.
//                  It is sent as any other, so that the person reads the engine's reason for refusing it.
//   scores(picture)  Optional. Each seat's score so far, or in co-op what is left over, for a knockout's show.
//
// Its elements may carry
//
//   data-pick  a name that picks() uses. A name that is not on the board is offered as a button.
//              The element gets the class pickable or picked, which puts a ring round a span or a div.
//   data-key   an identity: the element glides from where that key was in the drawing before.
//   data-from  the key to glide from, for an element whose own key is new.
//
// A whole board can be as small as this. People then play from the list of legal actions.
//
//   import { html } from "../dom.js";
//   export const draw = ({ picture }) => html("p", {}, `${picture.sticks} sticks are left`);

import { html, prefersStillness } from "./dom.js";
import { marksOver } from "./marks.js";

export class Board {
  #marks = [];

  // A game with no module, or one that does not load, is shown as its position's text.
  static async load(address) {
    return new Board(address ? await import(address).catch((error) => console.error(error) ?? {}) : {});
  }

  constructor(module) {
    this.module = module;
    this.element = html("div", { class: "board" });
    new ResizeObserver(() => this.#drawMarks()).observe(this.element);
  }

  // Each of `marked` is an {action, kind} to draw over the position.
  show(frame, scene, glideMs = 0, marked = []) {
    const before = glideMs && !prefersStillness() ? this.#places() : null;
    const drawing = this.module.draw?.({ last: null, you: null, ...frame, ...scene });
    this.element.replaceChildren(drawing ?? html("pre", {}, frame.position));
    this.#marks = marked.map((mark) => ({ ...mark, picks: this.module.picks?.(mark.action) ?? [] }));
    this.#drawMarks(); // While everything is still where it will come to rest.
    if (before) this.#glide(before, glideMs);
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
