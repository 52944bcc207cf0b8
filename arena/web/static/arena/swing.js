// The graph of how a game swung, and of where it could still be won.

import { html, svg } from "./dom.js";

const WIDTH = 1000;

export function swingGraph(playback, go) {
  const last = Math.max(1, playback.steps.length);
  const x = (index) => (index / last) * WIDTH;
  const line = playback.frames.map((frame, index) => `${x(index)} ${-38 * frame.swing}`).join("L");
  const area = `M0 0L${line}V0z`;
  const half = (top, name) =>
    svg("svg", { y: top, width: WIDTH, height: 40, viewBox: `0 ${top} ${WIDTH} 40` }, svg("path", { d: area, class: name }));
  const verdicts = playback.frames.map(({ winnable }, index) => winnable != null &&
    svg("rect", { x: x(index - 0.5), y: 41, width: x(1) + 1, height: 7, class: winnable ? "alive" : "lost" }));
  const upright = (index, name) => svg("path", { d: "M0-40V48", class: name, transform: `translate(${x(index)})` });
  const cursor = upright(0, "cursor");
  const [above, below] = playback.coop ? ["going well", "going badly"] : playback.seats.map(({ side }) => `${side} ahead`);
  const seek = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    if (event.buttons === 1) go(Math.round(((event.clientX - box.x) / box.width) * last));
  };
  const graph = svg("svg", {
    viewBox: `0 -40 ${WIDTH} 88`, preserveAspectRatio: "none", role: "img", "aria-label": "How the game swung",
    onpointerdown: seek, onpointermove: seek,
  }, half(-40, "above"), half(0, "below"), svg("path", { d: `M0 0H${WIDTH}`, class: "axis" }),
    svg("path", { d: `M${line}`, class: "line" }), verdicts,
    playback.blunder != null && upright(playback.blunder + 1, "blunder"), cursor);
  return {
    element: html("div", { class: "swing" }, graph, html("small", {}, above), html("small", {}, below)),
    point: (index) => cursor.setAttribute("transform", `translate(${x(index)})`),
  };
}
