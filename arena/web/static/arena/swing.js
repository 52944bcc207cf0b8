// The graph shows how a game swung: by the analyst's values if there are any, and otherwise by the engine's guess.
// What the bots charted themselves is drawn over it.

import { botCharts } from "./bot_charts.js";
import { html, svg } from "./dom.js";

const WIDTH = 1000;
// A pointer this near to a mistake's dot means that mistake.
const SNAP_PX = 7;

export function swingGraph(playback, go) {
  const { analysis, frames } = playback;
  const judged = analysis?.positions ?? frames.map(({ swing }) => ({ value: swing }));
  const mistakes = analysis?.mistakes ?? [];
  const last = Math.max(1, playback.steps.length);
  const x = (index) => (index / last) * WIDTH;
  // An analyst's values stay at the ends for long, so they leave room for the labels.
  const at = (index) => `${x(index)} ${-(analysis ? 25 : 38) * judged[index].value}`;
  const stretches = (isExact) => playback.steps.map((_, index) => index)
    .filter((index) => Boolean(judged[index].exact && judged[index + 1].exact) === isExact);
  const line = (starts) => starts.map((index) => `${starts.includes(index - 1) ? "" : `M${at(index)}`}L${at(index + 1)}`).join("");
  const area = (starts) => starts.map((index) => `M${x(index)} 0L${at(index)}L${at(index + 1)}V0z`).join("");
  const parts = [[stretches(false), analysis ? "estimate" : ""], [stretches(true), "exact"]].filter(([starts]) => starts.length);
  const charts = botCharts(playback.charts, x);
  // A game need not guess at all, and then the graph is the bots' alone.
  const isBare = !analysis && judged.every(({ value }) => !value);
  const isEmpty = isBare && !charts.lines.length && frames.every(({ winnable }) => winnable == null);
  const half = (top, name) => svg("svg", { y: top, width: WIDTH, height: 40, viewBox: `0 ${top} ${WIDTH} 40` },
    parts.map(([starts, kind]) => svg("path", { d: area(starts), class: `${name} ${kind}` })));
  const verdicts = frames.map(({ winnable }, index) => winnable != null &&
    svg("rect", { x: x(index - 0.5), y: 41, width: x(1) + 1, height: 7, class: winnable ? "alive" : "lost" }));
  const dots = mistakes.map(({ index, blame }) =>
    [svg("path", { d: `M${at(index)}h0`, class: "rim" }), svg("path", { d: `M${at(index)}h0`, class: `dot ${blame}` })]);
  const upright = (index, name) => svg("path", { d: "M0-40V48", class: name, transform: `translate(${x(index)})` });
  const cursor = upright(0, "cursor");
  const [above, below] = (analysis ?? playback).graph_ends;
  const tooltip = svg("title");
  const seek = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const wanted = ((event.clientX - box.x) / box.width) * last;
    const { text } = judged[Math.round(wanted)] ?? {};
    tooltip.textContent = text ? `Before action ${Math.round(wanted) + 1}: ${text}` : "";
    if (event.buttons !== 1) return;
    const pixelsTo = (index) => (Math.abs(index - wanted) / last) * box.width;
    const near = mistakes.map(({ index }) => index).filter((index) => pixelsTo(index) < SNAP_PX);
    go(near.sort((one, other) => pixelsTo(one) - pixelsTo(other))[0] ?? Math.round(wanted));
  };
  const graph = svg("svg", {
    viewBox: `0 -40 ${WIDTH} ${analysis ? 80 : 88}`, preserveAspectRatio: "none", role: "img",
    "aria-label": isBare ? "What the bots charted" : analysis ? "The chances during the game, from 0% to 100%" : "A rough guess at how the game went",
    onpointerdown: seek, onpointermove: seek,
  }, tooltip, half(-40, "above"), half(0, "below"), svg("path", { d: `M0 0H${WIDTH}`, class: "axis" }),
    !isBare && parts.map(([starts, kind]) => svg("path", { d: line(starts), class: `line ${kind}` })), verdicts,
    playback.blunder != null && upright(playback.blunder + 1, "blunder"), cursor, charts.lines, dots);
  const key = (name, text = name) => html("span", { class: `key ${name}` }, text);
  const legend = analysis && [key("exact", "certain"), key("estimate", "estimated"), mistakes.some(({ blame }) => blame === "avoidable") && key("avoidable", "mistake"),
    mistakes.some(({ blame }) => blame === "luck") && key("luck", "bad luck"), mistakes.some(({ blame }) => blame === "unknown") && key("unknown", "possible mistake"),
    html("small", { class: "about-chances" }, analysis.about_chances)];
  return {
    elements: [
      html("div", { class: analysis ? "swing analysed" : "swing", hidden: isEmpty }, graph, !isBare && [html("small", {}, above), html("small", {}, below)]),
      ...charts.elements,
      html("p", { class: "hint" }, legend ?? playback.postmortem),
    ],
    point(index) {
      cursor.setAttribute("transform", `translate(${x(index)})`);
      charts.point(index);
    },
  };
}
