// Multi-Stacks: a card table, with the seats clockwise round the pile and the stacks.

import { html, times } from "../dom.js";
import { ROLES, SUITS, face } from "./prompts.js";

export { attempt, button, prompt, refusal } from "./prompts.js";

function card(name, attributes) {
  const rank = name[0].replace("T", "10");
  const [symbol, suit] = SUITS[name[1]];
  const shown = { role: "img", "aria-label": `${rank} of ${suit}`, "data-key": name, ...attributes };
  shown.class = `card ${"HD".includes(name[1]) ? "red" : ""} ${attributes.class ?? ""}`;
  // The selector asks for the plain glyph, where a phone would draw an emoji.
  return html("span", shown, html("b", {}, rank), html("i", {}, `${symbol}\uFE0E`));
}

// Keyed by its name, so that a jack sends it gliding to the next seat.
const role = (name) =>
  html("span", { class: `role ${name}`, "data-key": name, title: ROLES[name][1] }, `${ROLES[name][0]} ${name}`);

function lastCard({ picture, last }) {
  if (last?.action !== "draw") return last?.action.split(" ")[1];
  return picture.hands[last.seat].find((name) => !last.picture.hands[last.seat].includes(name));
}

function place(scene, seat, moved) {
  const { picture, seats, player, you } = scene;
  const cards = picture.hands[seat].map((name) =>
    html("span", {}, card(name, { class: name === moved ? "last" : "", "data-pick": name, "data-from": name === moved && "pile" })));
  return html("div", {
    class: `place ${seat === player ? "to-act" : ""} ${seat === you ? "yours" : ""}`,
    "data-pick": `seat ${seat}`, "data-label": `${seats[seat].side}, ${seats[seat].name}: ${picture.hands[seat].map(face).join(" ") || "no cards"}`,
  }, html("span", { class: "plate" }, html("b", {}, seats[seat].name),
      html("small", {}, seats[seat].side, seat === player && " to act")),
    picture.stuck.includes(seat) && html("span", { class: "stuck" }, "stuck"),
    role(picture.roles[seat]),
    html("div", { class: "hand" }, cards.length ? cards : html("small", {}, "No cards")));
}

function middle({ picture, last }, moved) {
  const spot = (content, caption) => html("span", { class: "spot" }, content, html("small", {}, caption));
  const pile = html("span", {
    class: `card ${picture.pile ? "back" : "gap"}`, role: "img", "aria-label": `The pile: ${picture.pile} card${picture.pile === 1 ? "" : "s"}`,
    "data-key": "pile", "data-pick": "pile",
  }, html("b", {}, picture.pile));
  const stacks = times(picture.max_stacks, (number) => {
    const top = picture.stacks[number];
    if (!top) {
      // Only the first is marked, but any will do.
      return spot(html("span", { class: "card gap", role: "img", "aria-label": "Room for a new stack", "data-pick": "new stack" }), "free");
    }
    const covered = last?.picture.stacks[number];
    return spot([
      covered && covered !== top && card(covered, { class: "covered", "aria-hidden": true }),
      card(top, { class: top === moved ? "last" : "", "data-pick": `stack ${number}` }),
    ], `stack ${number + 1}`);
  });
  return html("div", { class: "middle" }, spot(pile, "pile"), stacks,
    picture.spare && html("span", { class: "spare" }, html("small", {}, "spare role"), role(picture.spare)));
}

export function draw(scene) {
  const count = scene.seats.length;
  const moved = lastCard(scene);
  const places = times(count, (offset) => place(scene, ((scene.you ?? 0) + offset) % count, moved));
  // In order of play, which is how a phone shows them. A wider table puts them round the middle.
  return html("div", { class: `tabletop felt of-${count}` }, places, middle(scene, moved));
}

export function picks(action) {
  const [verb, first, second] = action.split(" ");
  return {
    start: [`seat ${first}`],
    draw: ["pile"],
    play: [first, `stack ${second}`],
    open: [first, "new stack"],
    give: [first, `seat ${second}`],
    end: ["End the turn"],
    stuck: ["I am stuck"],
  }[verb];
}

export const scores = (picture) => [picture.pile + picture.hands.flat().length];
