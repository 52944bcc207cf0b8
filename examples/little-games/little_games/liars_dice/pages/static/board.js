// Liar's Dice: a hand at each end, and between them a grid of all bids, on which a person clicks.

import { html, svg, times } from "../dom.js";

const FACES = [2, 3, 4, 5, 6];
// The pips of each face lie on these of a die's nine places, which are counted row by row.
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export const picks = (action) => [action];
export const button = (name) => name === "liar" && "Liar!";
export const prompt = ({ actions }) =>
  `Click a bid: its column is the number of dice, and its row the face.${actions.includes("liar") ? " Or doubt the last bid." : ""}`;
export const attempt = ({ picked }) => picked.at(-1);
export const scores = (picture) => picture.hands.split("/").map((hand) => hand.length);

function die(face, kind = "") {
  const pip = (place) => svg("circle", { cx: 9 + 9 * (place % 3), cy: 9 + 9 * Math.floor(place / 3), r: face === "1" ? 5 : 3.2 });
  const label = face === "?" ? "a hidden die" : `a ${face}`;
  return svg("svg", { viewBox: "0 0 36 36", class: `die face-${face === "?" ? "hidden" : face} ${kind}`, role: "img", "aria-label": label },
    svg("rect", { x: 1, y: 1, width: 34, height: 34, rx: 7 }),
    face === "?" ? svg("text", { x: 18, y: 25 }, "?") : PIPS[face].map(pip));
}

const chip = (seat) => html("span", { class: `chip seat-${seat}` });

function cup({ picture, player, seats }, seat) {
  const hand = [...picture.hands.split("/")[seat]];
  return html("div", { class: `cup ${seat === player ? "to-act" : ""}` },
    html("div", { class: "plate" },
      html("b", {}, chip(seat), " ", seats[seat].name || seats[seat].side),
      html("small", {}, seats[seat].name && `${seats[seat].side}, `, hand.length, hand.length === 1 ? " die" : " dice")),
    html("div", { class: "dice" }, times(5, (n) => (hand[n] ? die(hand[n]) : html("span", { class: "die lost" })))));
}

function bidGrid({ picture: { hands, bids }, player }) {
  const [highest, highestFace] = bids.at(-1) ?? [0, 0];
  function cell(count, face) {
    const index = bids.findIndex((bid) => bid[0] === count && bid[1] === face);
    const isOpen = count < hands.length && (count > highest || (count === highest && face > highestFace));
    const kind = index < 0 ? (isOpen ? "open" : "") : `made by-${(player + bids.length - index) % 2}`;
    const isLast = index >= 0 && index === bids.length - 1;
    return html("span", { class: `bid ${kind} ${isLast ? "last" : ""}`, "data-pick": `bid ${count} ${face}`,
      "data-label": `bid ${count} dice of face ${face}` }, kind && count);
  }
  return html("div", { class: "bids" }, FACES.map((face) => [die(`${face}`), times(10, (n) => cell(n + 1, face))]));
}

function news({ picture: { bids, shown }, player, seats }) {
  const claim = (count, face) => html("b", { class: "claim" }, `${count} × `, die(`${face}`));
  if (bids.length) return html("p", {}, `${seats[1 - player].side} bids `, claim(...bids.at(-1)));
  if (!shown) return html("p", {}, "No one has bid yet. Ones are wild.");
  const [hands, count, face, caller, loser] = shown;
  const counts = (pips) => pips === "1" || pips === `${face}`;
  return [
    html("p", {}, `${seats[caller].side} doubted `, claim(count, face),
      ` and found ${[...hands].filter(counts).length}. ${seats[loser].side} loses a die.`),
    html("div", { class: "shown" }, hands.split("/").map((hand, seat) =>
      html("div", { class: "dice" }, chip(seat), [...hand].map((pips) => die(pips, counts(pips) ? "" : "faint"))))),
  ];
}

export function draw(scene) {
  const near = scene.you ?? 0;
  return html("div", { class: "tabletop liars-dice" },
    cup(scene, 1 - near), html("div", { class: "news" }, news(scene)), bidGrid(scene), cup(scene, near));
}
