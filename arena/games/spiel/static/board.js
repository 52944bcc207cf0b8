import { html } from "../dom.js";

// Some kinds of chess print their board as one line, in which a digit counts empty squares.
function unfolded(text) {
  const [, squares, rest] = text.match(/^((?:[\w? ]{1,8}\/){7}[\w? ]{1,8}?) ((?:[wb-]|[KQkq]+) [^]*)/) ?? [];
  if (!squares) return text;
  const ranks = squares.split("/").map((rank, index) =>
    `${8 - index}  ${[...rank.replace(/\d/g, (count) => ".".repeat(count))].join(" ")}`);
  return [...ranks, "", "   a b c d e f g h", "", rest].join("\n");
}

// The letters are sized so that the lines fit. A few very long ones, such as a list of moves, scroll.
function usualWidth(text) {
  const widths = text.split("\n").map((line) => line.trimEnd().length).sort((a, b) => a - b);
  return widths.at(-1) <= 50 ? widths.at(-1) : widths[Math.floor((widths.length - 1) * 0.85)];
}

export function draw({ picture, seats }) {
  const text = unfolded(picture.text) || "Only the players can see this position.";
  const board = html("pre", { tabindex: 0, role: "group", "aria-label": "The position, as text" }, text);
  board.style.setProperty("--columns", Math.max(20, usualWidth(text)));
  board.style.setProperty("--rows", text.split("\n").length);
  const turn = picture.last_turn.map((action, seat) => `${seats[seat]?.side}: ${action}`).join(", ");
  return html("div", { class: "tabletop spiel" }, board, turn && html("small", {}, `Last turn: ${turn}`));
}
