import { html, svg } from "../dom.js";

const block = (width, x, y, fill) => svg("g", { class: "block" },
  svg("rect", { x: x - 5 * width - 5, y, width: 10 * width + 10, height: 20, rx: 3, fill }),
  svg("text", { x, y: y + 15, "text-anchor": "middle" }, width));

export const draw = ({ picture: { next, tops, dropped } }) =>
  html("div", { class: "tabletop" },
    svg("svg", { viewBox: "0 0 300 100", role: "img", "aria-label": `Towers of ${tops.join(", ")}` },
      next.map((width) => block(width, 150, 10, "#f0d264")),
      tops.map((width, tower) => block(width, (300 * (tower + 0.5)) / tops.length, 70, "#d9d4c5"))),
    html("small", {}, `Dropped: ${dropped}`));
