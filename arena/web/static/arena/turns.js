// The list of actions, grouped by turn, with each log beside the action that printed it.

import { html } from "./dom.js";

export function turnList(film, go) {
  const side = (seat) => film.seats[seat].side;
  const logs = (entries, when = "") =>
    entries.map(({ seat, text }) => html("pre", { class: "log" }, when && html("b", {}, `${side(seat)}, ${when}\n`), text));
  const buttons = [];
  const turns = [];
  film.steps.forEach((step, index) => {
    if (step.seat !== film.steps[index - 1]?.seat) turns.push({ seat: step.seat, parts: [] });
    const isDealt = index < film.opening;
    const button = html("button", {
      type: "button", tabindex: -1, onclick: () => go(index + 1),
      class: index === film.blunder ? "blunder" : isDealt && "dealt",
      title: `Action ${index + 1}${isDealt ? ", from the random opening" : step.ms == null ? "" : `, ${step.ms} ms`}`,
    }, step.action, index === film.blunder && " ??");
    buttons.push(button);
    turns.at(-1).parts.push(button, logs(step.logs));
  });
  const { fault } = film;
  const element = html("div", { class: "turns", tabindex: 0, role: "group", "aria-label": "Actions" },
    film.opening > 0 && html("p", { class: "hint" }, `The first ${film.opening} actions are a random opening.`),
    !film.steps.length && !fault && html("p", { class: "hint" }, "The actions will be listed here."),
    logs(film.first_logs, "while loading"),
    html("ol", {}, turns.map(({ seat, parts }, number) =>
      html("li", {}, html("span", {}, number + 1, html("i", { class: `chip seat-${seat}`, role: "img", "aria-label": side(seat), title: side(seat) })),
        html("div", {}, parts)))),
    logs(film.last_logs, "at the end"),
    fault && html("div", { class: "fault" },
      html("b", {}, `${film.seats[fault.seat].name} (${side(fault.seat)}): ${fault.message}`),
      fault.detail && html("pre", {}, fault.detail)),
    film.result && html("p", { class: "result" }, film.result));

  let current;
  function point(index) {
    current?.removeAttribute("aria-current");
    current = buttons[index - 1];
    current?.setAttribute("aria-current", "step");
    // Not scrollIntoView, which would drag the whole page along.
    if (index === buttons.length) element.scrollTop = element.scrollHeight;
    else element.scrollTop = current ? current.offsetTop - element.clientHeight / 2 : 0;
  }
  return { element, point };
}
