import { html } from "../dom.js";

// Some kinds of chess print their board as one line, in which a digit counts empty squares.
function unfolded(text) {
  const squares = text.replace(/\d/g, (count) => ".".repeat(count)).match(/^(?:[^/\n]{8}\/){7}[^/\n]{8}/);
  if (!squares) return text;
  const ranks = squares[0].split("/").map((rank, index) => `${8 - index}  ${[...rank].join(" ")}`);
  return [...ranks, "", "   a b c d e f g h", "", text].join("\n");
}

// The letters are sized so that most lines fit. A few longer ones, such as a list of moves, scroll.
function usualWidth(text) {
  const widths = text.split("\n").map((line) => line.trimEnd().length).sort((a, b) => a - b);
  return widths[Math.floor((widths.length - 1) * 0.85)];
}

export function draw({ picture, seats }) {
  const text = unfolded(picture.text) || "Only the players can see this position.";
  const board = html("pre", { tabindex: 0, role: "group", "aria-label": "The position, as text" }, text);
  board.style.setProperty("--columns", Math.max(20, usualWidth(text)));
  board.style.setProperty("--rows", text.split("\n").length);
  const turn = picture.last_turn.map((action, seat) => `${seats[seat]?.side}: ${action}`).join(", ");
  return html("div", { class: "tabletop spiel" }, board, turn && html("small", {}, `Last turn: ${turn}`));
}
