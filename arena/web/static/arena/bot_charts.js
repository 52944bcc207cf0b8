// This module draws the numbers that bots noted with Bot.chart over a game's graph. Each line has its own scale.

import { html, svg } from "./dom.js";

const COLOURS = 8;
// A line may go this far above and below the graph's axis.
const REACH = 34;

function written(value) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return value.toExponential(2);
  return value.toLocaleString("en-GB", size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 });
}

// Values of both signs keep their zero on the axis. Any others fill the height.
function scaleOf(values) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (low < 0 && high > 0) [low, high] = [Math.min(low, -high), Math.max(high, -low)];
  // The values are halved first, since the difference of two finite numbers may not be finite.
  const [middle, half] = [low / 2 + high / 2, high / 2 - low / 2];
  return { low, high, y: (value) => (half ? (-(value - middle) / half) * REACH : 0) };
}

function drawChart({ label, points }, number, x) {
  const { low, high, y } = scaleOf(points.map(([, value]) => value));
  const at = ([index, value]) => `${x(index)} ${y(value)}`;
  const style = `noted colour-${number % COLOURS}${number >= COLOURS ? " dashed" : ""}`;
  const dot = svg("path", { class: "now" });
  const line = svg("g", { class: style }, svg("path", { d: `M${points.map(at).join("L")}h0` }), dot);
  const reading = html("b");
  const key = html("button", { type: "button", class: style, "aria-pressed": "true", title: "Show or hide this line" },
    label, ": ", reading, " ", html("small", {}, low === high ? "(constant)" : `(scale ${written(low)} to ${written(high)})`));
  key.addEventListener("click", () => (key.ariaPressed = !line.classList.toggle("off")));

  function point(index) {
    const latest = points.findLast(([noted]) => noted <= index);
    reading.textContent = latest ? written(latest[1]) : "–";
    dot.setAttribute("d", latest ? `M${at(latest)}h0` : "");
  }
  return { line, key, point };
}

// `x` gives the place of a position on the graph.
export function botCharts(charts, x) {
  const drawn = charts.map((chart, number) => drawChart(chart, number, x));
  const legend = html("div", { class: "chart-keys", role: "group", "aria-label": "What the bots charted" }, drawn.map(({ key }) => key));
  return {
    lines: drawn.map(({ line }) => line),
    elements: drawn.length ? [legend] : [],
    point: (index) => drawn.forEach((chart) => chart.point(index)),
  };
}
