import { html } from "../dom.js";

export const draw = ({ picture }) => html("p", {}, "●".repeat(picture.stones));
