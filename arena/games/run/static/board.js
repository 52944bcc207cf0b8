// Run: a hex prairie, with each side's hand and scored cows at its own end.

import { html, svg, times } from "../dom.js";

export { attempt, button, prompt } from "./prompts.js";

const FILES = "abcdefghijk";
const HEX = "M0-33 28.6-16.5v33L0 33l-28.6-16.5v-33z";
const CELLS = times(7, (row) => times(6 - (row % 2), (n) => FILES[2 * n + (row % 2)] + (row + 1))).flat();
const COATS = [
  { coat: "#fffaf0", mark: "#33291f", patch: "#c9bfae" },
  { coat: "#7b3f1d", mark: "#ffe9c4", patch: "#4f2610" },
];
const OUTLINE = { stroke: "#24190f", "stroke-width": 1.5, "stroke-linejoin": "round" };
const DUE = { opening: "one piece", cow: "a cow", cowboy: "a cowboy" };

function cow({ coat, mark, patch }) {
  const half = (scale) => [
    svg("path", { d: "M6-16q9 0 11-9 5 10-5 15z", fill: "#f0d9a0", transform: `scale(${scale} 1)` }),
    svg("path", { d: "M11-10q9-3 14 3-6 7-14 3z", fill: coat, transform: `scale(${scale} 1)` }),
  ];
  return svg("g", OUTLINE, half(1), half(-1),
    svg("path", { d: "M-13-11q13-13 26 0L11 11h-22z", fill: coat }),
    svg("path", { d: "M1-16q7 0 11 5L11 2Q0 0 1-16z", fill: patch, stroke: "none" }),
    svg("ellipse", { cy: 13, rx: 13, ry: 9, fill: "#f2b3a5" }),
    svg("path", { d: "M-6-4v1M6-4v1", stroke: mark, "stroke-width": 4, "stroke-linecap": "round" }),
    svg("path", { d: "M-5 12v2M5 12v2", "stroke-width": 3, "stroke-linecap": "round" }));
}

function cowboy({ coat, mark }) {
  return svg("g", {},
    svg("circle", { r: 23.5, fill: coat, ...OUTLINE }),
    svg("path", { d: "M-9 0-7-12q3-4 7-1 4-3 7 1L9 0zM-19-2q5 6 19 6t19-6q1 13-19 13T-19-2z", fill: mark }),
    svg("path", { d: "M-9.3 0H9.3l.5 3.3q-9.8 1.7-19.6 0z", fill: "#d9482b" }));
}

const figure = (kind, seat) => (kind === "cow" ? cow : cowboy)(COATS[seat]);
const pieceOf = (letter) => ({ seat: "bB".includes(letter) ? 1 : 0, kind: "wb".includes(letter) ? "cow" : "cowboy" });
const token = (kind, seat, attributes) =>
  svg("svg", { viewBox: "-26 -26 52 52", class: "token", "aria-hidden": true, ...attributes }, figure(kind, seat));

// The cells that the last action left and reached, and the key that its piece glides from.
function trail(last) {
  const [verb, first, second] = last?.action.split(" ") ?? [];
  if (verb === "place") {
    const inHand = last.picture.hands[last.seat][first === "cow" ? 0 : 1];
    return { to: second, origin: `${last.seat} ${first} ${inHand - 1}` };
  }
  if (!CELLS.includes(first)) return {};
  const isLoss = verb === "remove" || second in last.picture.cells;
  return { from: first, to: second, origin: first + last.picture.cells[first], loss: isLoss && (second ?? first) };
}

function prairie({ picture, seats, you }, { from, to, origin, loss }) {
  const facing = you === 1 ? -1 : 1;
  const at = (cell) => `translate(${facing * (FILES.indexOf(cell[0]) - 5) * 30} ${facing * (4 - cell[1]) * 52})`;
  const ground = CELLS.map((cell) => {
    const piece = picture.cells[cell] && pieceOf(picture.cells[cell]);
    const label = piece ? `${cell}, ${seats[piece.seat].side} ${piece.kind}` : cell;
    const shade = "17".includes(cell[1]) ? "home" : `grass-${(FILES.indexOf(cell[0]) + 3 * (cell[1] % 2)) % 3}`;
    const mark = cell === loss ? "loss" : cell === from || cell === to ? "last" : "";
    return svg("g", { transform: at(cell), class: `cell ${shade} ${mark}`, "data-pick": cell, "data-label": label },
      svg("path", { d: HEX }),
      svg("path", { d: HEX, class: "ring", transform: "scale(.92)" }),
      !piece && svg("text", { y: 22 }, cell));
  });
  const pieces = Object.entries(picture.cells).map(([cell, letter]) => {
    const { seat, kind } = pieceOf(letter);
    return svg("g", { transform: at(cell), class: "piece" },
      svg("g", { "data-key": cell + letter, "data-from": cell === to && origin }, figure(kind, seat)),
      // The piece covers the cell's own name.
      svg("text", kind === "cow" ? { x: -18, y: 13, fill: "#1f3a1c" } : { y: 20, fill: COATS[seat].mark }, cell));
  });
  return svg("svg", { viewBox: "-183 -192 366 384", class: "prairie", role: "group", "aria-label": "The prairie" },
    ground, pieces);
}

function ranch({ picture, seats, player, last }, seat, { origin }) {
  const isToAct = seat === player;
  const hand = ["cow", "cowboy"].map((kind, index) => {
    const count = picture.hands[seat][index];
    const label = `${seats[seat].side} ${kind}s in hand: ${count}`;
    return count > 0 && html("span", { class: "herd", role: "img", "aria-label": label, "data-pick": isToAct && kind },
      times(count, (n) => token(kind, seat, { "data-key": `${seat} ${kind} ${n}` })));
  });
  const score = picture.scores[seat];
  const scored = times(score, (n) =>
    token("cow", seat, { "data-key": `${seat} scored ${n}`, "data-from": last?.action.startsWith("score") && origin }));
  const isOnePiece = isToAct && picture.phase !== "new";
  return html("div", { class: `ranch ${isToAct ? "to-act" : ""}` },
    html("span", { class: "plate" }, html("b", {}, seats[seat].name),
      html("small", {}, seats[seat].side, isToAct && ` to act${isOnePiece ? `: ${DUE[picture.phase.replace("*", "")]}` : ""}`)),
    html("span", { class: "pen", role: "img", "aria-label": `${seats[seat].side} has scored ${score}`, "data-pick": isToAct && "pen" },
      html("span", { class: "herd" }, scored), html("small", {}, "cows in pen"), html("b", {}, score)),
    html("span", { class: "reserve" }, hand));
}

export function draw(scene) {
  const near = scene.you ?? 0;
  const marks = trail(scene.last);
  return html("div", { class: "tabletop range" }, ranch(scene, 1 - near, marks), prairie(scene, marks), ranch(scene, near, marks));
}

export function picks(action) {
  const [verb, ...words] = action.split(" ");
  if (verb === "score") return [...words, "pen"];
  return verb === "remove" ? [...words, "Remove it from the game"] : words;
}

export const scores = (picture) => picture.scores;
