// An analysis adds two things beside the board: where the game turned, and a card for the coming mistake.

import { html } from "./dom.js";
import { inWords } from "./words.js";

const SIGNS = { mistake: "?", "big mistake": "??", "avoidable mistake": "??", "possible mistake": "?", "bad luck": "(luck)" };

export const signOf = (mistake) => SIGNS[mistake.label];

export function headline({ summary, turning_point }, go) {
  return html("div", { class: "headline" }, html("p", {}, html("small", {}, "The whole game: "), summary),
    turning_point != null && html("button", { type: "button", class: "small", onclick: () => go(turning_point) }, "Show that action"));
}

// Says what the analyst makes of the position after `index` actions.
function judgementText(playback, index) {
  const { text, best } = playback.analysis.positions[index];
  if (!best) return "";
  // In co-op the best action is one that wins with hindsight, which is no advice.
  return playback.mode === "coop" ? text : `${text} The analysis suggests “${inWords(playback, best)}”.`;
}

function countText(mistakes) {
  const count = mistakes.filter(({ blame }) => blame !== "luck").length;
  if (count) return `${count} mistake${count === 1 ? "" : "s"}`;
  return mistakes.length ? "Only bad luck" : "No mistakes found";
}

function placeText(mistakes, mistake) {
  if (mistake.blame === "luck") return "Bad luck";
  const all = mistakes.filter(({ blame }) => blame !== "luck");
  return `Mistake ${all.indexOf(mistake) + 1} of ${all.length} in this game`;
}

export function mistakeCard(viewer) {
  const { playback } = viewer;
  const { mistakes } = playback.analysis;
  // The button is never `disabled`, since that would throw the keyboard's focus away.
  const jumper = (text, label, key, direction) => html("button", {
    type: "button", class: "small", "aria-label": label, title: `${label} (${key})`, "aria-keyshortcuts": key,
    onclick: () => viewer.jump(direction),
  }, text);
  const [previous, next] = [jumper("‹ Previous", "Previous mistake", "P", -1), jumper("Next ›", "Next mistake", "N", 1)];
  const count = html("b");
  const body = html("div", { class: "finding" });
  const element = html("div", { class: "mistakes", role: "group", "aria-label": "Mistakes" },
    html("div", { class: "jumps" }, previous, count, next), body);
  const keys = mistakes.length > 0 && html("p", { class: "hint wide" }, "Press ", html("kbd", {}, "N"), " or ", html("kbd", {}, "P"),
    " for the next or previous mistake. At a mistake, ", html("kbd", {}, "B"), " shows how the game could have gone.");

  let shown;
  let steps = [];
  function describe(mistake) {
    const { index, seat, played, label, blame, cost, line, effects } = mistake;
    const step = (depth, ...content) => html("button", { type: "button", onclick: () => viewer.explore(depth) }, content);
    steps = [step(0, "It could have gone:"), ...line.map(({ action, seat }, number) =>
      step(number + 1, html("i", { class: `chip seat-${seat}`, role: "img", "aria-label": playback.seats[seat].side }), inWords(playback, action)))];
    return [
      html("p", {}, html("span", { class: `badge ${blame}` }, label), ` Action ${index + 1}: ${playback.seats[seat].side} chose `,
        html("code", { class: "played" }, inWords(playback, played)), `${effects[0]}. ${cost} `,
        blame === "luck" ? "With hindsight, the better action was " : "The better action was ",
        html("code", { class: "advised" }, inWords(playback, line[0].action)), `${effects[1]}.`),
      html("div", { class: "line", role: "group", "aria-label": "How the game could have gone" }, steps),
    ];
  }

  function point(index, depth) {
    const mistake = viewer.mistakeAt(index);
    previous.ariaDisabled = !mistakes.some((each) => each.index < index);
    next.ariaDisabled = !mistakes.some((each) => each.index > index);
    count.textContent = mistake ? placeText(mistakes, mistake) : countText(mistakes);
    const hadFocus = body.contains(document.activeElement);
    if (!mistake) body.replaceChildren(html("p", {}, judgementText(playback, index)), keys || "");
    else if (mistake !== shown) body.replaceChildren(...describe(mistake));
    shown = mistake;
    if (mistake) {
      steps.forEach((button, number) => {
        button.ariaCurrent = number === depth ? "step" : null;
        button.tabIndex = number === depth ? 0 : -1;
      });
      const current = steps[depth];
      current.parentElement.scrollTop = current.offsetTop - current.offsetHeight;
    }
    if (hadFocus) (mistake ? steps[depth] : next).focus({ preventScroll: true });
  }
  return { element, point };
}
