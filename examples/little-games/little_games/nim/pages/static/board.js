import { html, times } from "../dom.js";

// Clicking the third stone takes three.
export const picks = (action) => [action];
export const prompt = () => "Click a marked stone to take it and those before it.";

export const draw = ({ picture }) =>
  html("div", { class: "tabletop nim" }, times(picture.stones, (n) =>
    html("span", { class: "stone", role: "img", "aria-label": `stone ${n + 1}`, "data-pick": `take ${n + 1}` })));
