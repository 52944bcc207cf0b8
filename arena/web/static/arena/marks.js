// This module shows actions on any board, as rings round the things that picks() names and an arrow between.
// An action that cannot be shown so, such as ending a turn, gets a label.

import { html, svg } from "./dom.js";

const radius = ({ width, height }) => Math.min(width, height) / 2;

// In a fan of cards, the ring holds only the strip that the next card leaves uncovered.
function visibleBox(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const slot = element.matches(":only-child") ? element.parentElement : element;
  const next = !element.ownerSVGElement && slot.nextElementSibling?.getBoundingClientRect();
  const isCovered = next && next.x > x && next.x < x + width && Math.abs(next.y - y) < height / 2;
  return { x, y, width: isCovered ? next.x - x : width, height };
}

function ring({ element, x, y, width, height }) {
  // A drawing's shape may be anything, so it gets a circle that stays within its box.
  if (element.ownerSVGElement) return svg("circle", { cx: x, cy: y, r: 0.92 * radius({ width, height }) });
  return svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 8 });
}

function arrow(from, to) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  // An arrow runs from the edge of one box to the edge of the other.
  const toEdge = ({ width, height }) => (length / 2) * Math.min(width / Math.abs(to.x - from.x), height / Math.abs(to.y - from.y));
  const tip = length - (to.element.ownerSVGElement ? Math.min(radius(to) / 2, length / 8) : Math.min(toEdge(to), length / 2));
  const tail = from.element.ownerSVGElement ? Math.min(radius(from), length / 4) : Math.min(toEdge(from), tip - 11);
  return svg("path", {
    d: `M${tail} 0H${tip}m-11 -9l11 9l-11 9`, transform: `translate(${from.x} ${from.y}) rotate(${degrees})`,
  });
}

let masksMade = 0;

// Returns a mask with a hole over each bold text of the board, such as a card's rank, so that no mark hides one.
function sparingText(board, origin) {
  const range = document.createRange();
  const holes = [...board.querySelectorAll("b:not([aria-hidden] *)")].map((text) => {
    range.selectNodeContents(text);
    const { x, width } = range.getBoundingClientRect();
    const { y, height } = text.getBoundingClientRect();
    return svg("rect", { x: x - origin.x, y: y - origin.y, width: width + 1, height, rx: 3, fill: "black" });
  });
  const all = { x: -20, y: -20, width: origin.width + 40, height: origin.height + 40 };
  return svg("mask", { id: `spared-${++masksMade}`, maskUnits: "userSpaceOnUse", ...all }, svg("rect", { ...all, fill: "white" }), holes);
}

// Each mark has an action's `words` and `picks`, and a `kind`: "played" or "advised".
export function marksOver(board, marks) {
  const origin = board.getBoundingClientRect();
  const placeOf = (name) => {
    const element = board.querySelector(`[data-pick="${CSS.escape(name)}"]`);
    if (!element) return [];
    const { x, y, width, height } = visibleBox(element);
    return { element, x: x + width / 2 - origin.x, y: y + height / 2 - origin.y, width, height };
  };
  const placed = marks.map((mark) => ({ ...mark, places: mark.picks.flatMap(placeOf) }));
  const drawings = placed.map(({ places, kind }) => {
    const shapes = () => [places.map(ring), places.slice(1).map((to, number) => arrow(places[number], to))];
    return svg("g", { class: kind }, svg("g", { class: "halo" }, shapes()), shapes());
  });
  const labels = placed.filter(({ places, picks }) => places.length < Math.max(1, picks.length))
    .map(({ words, kind }) => html("span", { class: kind }, `${kind === "played" ? "Chosen" : "Better"}: ${words}`));
  const mask = sparingText(board, origin);
  return html("div", { class: "marks", "aria-hidden": true }, svg("svg", {}, mask, svg("g", { mask: `url(#${mask.id})` }, drawings)), labels);
}
