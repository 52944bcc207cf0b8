// This module lists the actions, numbered from 1 and grouped by turn. Each log stands beside its action.

import { html } from "./dom.js";
import { inWords, upperFirst } from "./words.js";

export const STAND_IN = ", played at random by the site";

// A fault before any bot has acted may have come while loading, when no action was being chosen.
export function faultSentence({ opening }, { index, message }, who) {
  return `${index > opening ? `At action ${index + 1}` : "Before its first action"}, ${who} ${message.charAt(0).toLowerCase()}${message.slice(1)}`;
}

export function turnList(playback, go) {
  const side = (seat) => playback.seats[seat].side;
  const logs = (entries, when = "") =>
    entries.map(({ seat, text }) => html("pre", { class: "log" }, when && html("b", {}, `${upperFirst(side(seat))}, ${when}\n`), text));
  const mistakes = new Map(playback.analysis?.mistakes.map((mistake) => [mistake.index, mistake]));
  const chip = (seat) => html("i", { class: `chip seat-${seat}`, role: "img", "aria-label": side(seat), title: side(seat) });
  const faultsAt = (index) => playback.faults.filter((fault) => fault.index === index).map((fault) =>
    html("div", { class: "fault" },
      html("b", {}, faultSentence(playback, fault, `${playback.seats[fault.seat].name} (${side(fault.seat)})`)),
      !playback.fault && " That player is placed last, and the site plays random actions in its place.",
      fault.detail && html("pre", {}, fault.detail)));
  const buttons = [];
  const turns = [];
  playback.steps.forEach((step, index) => {
    if (step.seat !== playback.steps[index - 1]?.seat) turns.push({ seat: step.seat, parts: [] });
    const isDealt = index < playback.opening;
    const mistake = mistakes.get(index);
    const words = inWords(playback, step.action);
    const inCode = step.action && words !== step.action ? `. In code: ${step.action}` : "";
    const button = html("button", {
      // A mistake is shown from the position before it, where the better action can be drawn too.
      type: "button", tabindex: -1, "data-number": index + 1, onclick: () => go(mistake ? index : index + 1),
      class: mistake ? `mistake ${mistake.blame}` : index === playback.blunder ? "blunder" : (isDealt || step.is_stand_in) && "dealt",
      title: `Action ${index + 1}${isDealt ? ", from the random opening" : step.is_stand_in ? STAND_IN : step.ms == null ? "" : `, chosen in ${step.ms} ms`}${inCode}`,
    }, words, step.is_stand_in && " (random)", mistake ? ` (${mistake.label})` : index === playback.blunder && " (lost the game)");
    buttons.push(button);
    turns.at(-1).parts.push(faultsAt(index), button, logs(step.logs));
  });
  const { fault } = playback;
  const element = html("div", { class: "turns", tabindex: 0, role: "group", "aria-label": "Actions" },
    playback.opening > 0 && html("p", { class: "hint" }, `The first ${playback.opening > 1 ? `${playback.opening} actions are` : "action is"} a random opening.`),
    !playback.steps.length && !playback.result && html("p", { class: "hint" }, "The actions will be listed here."),
    logs(playback.first_logs, "while loading"),
    html("ol", {}, turns.map(({ seat, parts }) =>
      html("li", {}, html("span", {}, chip(seat)), html("div", {}, parts)))),
    logs(playback.last_logs, "at the end"),
    faultsAt(playback.steps.length),
    playback.result && html("p", { class: "result" }, playback.result),
    playback.finishers.map(([seat, text]) => html("p", { class: "finisher" }, chip(seat), `${text}: ${playback.seats[seat].name}`,
      playback.faults.filter((fault) => fault.seat === seat).map(({ label }) => html("span", { class: "badge error" }, label)))));

  let current;
  function point(index) {
    current?.removeAttribute("aria-current");
    current = buttons[index - 1];
    current?.setAttribute("aria-current", "step");
    for (const number of mistakes.keys()) buttons[number].classList.toggle("coming", number === index);
    // scrollIntoView would drag the whole page along.
    if (index === buttons.length) element.scrollTop = element.scrollHeight;
    else element.scrollTop = current ? current.offsetTop - element.clientHeight / 2 : 0;
  }
  return { element, point };
}
