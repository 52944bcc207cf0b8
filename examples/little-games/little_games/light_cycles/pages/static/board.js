// Light Cycles: glowing trails on a dark grid, between the riders' names.

import { html, svg, times } from "../dom.js";

const SIZE = 11;
const CELL = 40;
const STEPS = { u: [0, -1], r: [1, 0], d: [0, 1], l: [-1, 0] };
const ANGLES = { up: 0, right: 90, down: 180, left: 270 };

export const picks = (action) => [action];
export const button = (name) => name[0].toUpperCase() + name.slice(1);
export const prompt = () => "Click an arrow beside your rider. The others choose at the same time.";
export const scores = (picture) => picture.scores;

const step = ([x, y], move) => [x + STEPS[move[0]][0], y + STEPS[move[0]][1]];
const centre = (cell) => cell.map((n) => (n + 0.5) * CELL).join(" ");
const at = (cell, attributes, ...shapes) => svg("g", { transform: `translate(${centre(cell)})`, ...attributes }, shapes);
const square = (side, attributes) => svg("rect", { x: -side / 2, y: -side / 2, width: side, height: side, rx: 5, ...attributes });
const arrow = (move) => svg("path", { class: "arrow", d: "M-8 4 0-5 8 4", transform: `rotate(${ANGLES[move]})` });

// The engine writes a trail as its first cell and the letters of its moves, as in c4uur.
function trailOf(text) {
  const [, column, row, moves] = text.match(/([a-z])(\d+)([urdl]*)/);
  const cells = [[column.charCodeAt(0) - 97, row - 1]];
  for (const move of moves) cells.push(step(cells.at(-1), move));
  return cells;
}

function rider({ picture }, trail, seat) {
  const [isRiding, move] = [picture.riding.includes(seat), picture.moves[seat]];
  const d = `M${centre(trail[0])}L${trail.map(centre).join("L")}`;
  const mark = isRiding ? svg("text", { y: 6 }, "RBYG"[seat]) : svg("path", { class: "cross", d: "M-6-6 6 6M6-6-6 6" });
  return svg("g", { class: `rider rider-${seat} ${isRiding ? "" : "out"}` },
    svg("path", { class: "glow", d }), svg("path", { class: "trail", d }),
    move && at(step(trail.at(-1), move), {}, arrow(move)),
    at(trail.at(-1), {}, svg("g", { "data-key": `rider ${seat}` }, svg("circle", { r: 14 }), mark)));
}

// The arena marks those of the four arrows that are legal, and the others stay unseen.
const steering = (head) => Object.keys(ANGLES).map((move) =>
  at(step(head, move), { class: "steer", "data-pick": move, "data-label": move }, square(CELL - 4), arrow(move)));

function plate({ picture, player, seats }, seat) {
  const status = !picture.riding.includes(seat) ? ", out" : seat < player ? ", ready" : "";
  return html("div", { class: seat === player ? "to-act" : "" }, html("div", { class: "plate" },
    html("b", {}, html("span", { class: `chip seat-${seat}` }), " ", seats[seat].name || seats[seat].side),
    html("small", {}, `${picture.scores[seat]} ${picture.scores[seat] === 1 ? "point" : "points"}${status}`)));
}

export function draw(scene) {
  const parts = scene.picture.grid.split(" ").map(trailOf);
  const [trails, blocks, side] = [parts.slice(0, 4), parts.slice(4), SIZE * CELL];
  const lines = times(SIZE + 1, (n) => `M0 ${n * CELL}h${side}M${n * CELL} 0v${side}`).join("");
  const plates = (...seats) => html("div", { class: "plates" }, seats.map((seat) => plate(scene, seat)));
  return html("div", { class: "tabletop light-cycles" }, plates(0, 1),
    svg("svg", { class: "grid", viewBox: `-1 -1 ${side + 2} ${side + 2}`, role: "group", "aria-label": "The grid" },
      svg("path", { class: "lines", d: lines }),
      blocks.map(([cell]) => at(cell, {}, square(CELL - 6, { class: "block" }))),
      trails.map((trail, seat) => rider(scene, trail, seat)),
      scene.you !== null && scene.you === scene.player && steering(trails[scene.you].at(-1))),
    plates(3, 2));
}
