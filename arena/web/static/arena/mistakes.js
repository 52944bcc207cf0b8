// An analysis adds two things beside the board: where the game turned, and a card for the coming mistake.

import { html } from "./dom.js";
import { inWords } from "./words.js";

function story(playback, { index, seat, played, blame, cost, line, effects }) {
  const { side, label } = playback.seats[seat];
  return [
    `Action ${index + 1}: ${side}${label === side ? "" : ` (${label})`} chose `,
    html("code", { class: "played" }, inWords(playback, played)), `${effects[0]}. ${cost} `,
    blame === "luck" ? "With hindsight, a better action was " : "A better action was ",
    html("code", { class: "advised" }, inWords(playback, line[0].action)), `${effects[1]}.`,
  ];
}

// Someone who came to see one mistake reads about that mistake first, and then about the whole game.
export function headlines(playback, askedFor, go) {
  const { summary, turning_point } = playback.analysis;
  const headline = (index, text) => html("div", { class: "headline" }, html("p", {}, text),
    index != null && html("button", { type: "button", class: "small", onclick: () => go(index) }, "Show that action"));
  const wholeGame = headline(turning_point, summary);
  if (!askedFor || askedFor.index === turning_point) return [wholeGame];
  return [headline(askedFor.index, story(playback, askedFor)), wholeGame];
}

// Says what the analyst makes of the position after `index` actions.
function judgementText(playback, index) {
  const { text, best } = playback.analysis.positions[index];
  if (!best) return "";
  // In co-op the best action is one that wins with hindsight, which is no advice.
  return playback.mode === "coop" ? text : `${text} The analysis suggests “${inWords(playback, best)}”.`;
}

const blamed = (mistakes) => mistakes.filter(({ blame }) => blame !== "luck");

function countText(mistakes) {
  const count = blamed(mistakes).length;
  if (count) return `${count} mistake${count === 1 ? "" : "s"} in this game`;
  return mistakes.length ? "Only bad luck" : "No mistakes found";
}

function placeText(playback, mistake) {
  if (mistake.blame === "luck") return "Bad luck";
  const own = blamed(playback.analysis.mistakes).filter(({ seat }) => seat === mistake.seat);
  const { side } = playback.seats[mistake.seat];
  return own.length > 1 ? `Mistake ${own.indexOf(mistake) + 1} of ${own.length} by ${side}` : `Mistake by ${side}`;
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
    const { label, blame, line } = mistake;
    const step = (depth, ...content) => html("button", { type: "button", onclick: () => viewer.explore(depth) }, content);
    steps = [step(0, "With the better action:"), ...line.map(({ action, seat }, number) =>
      step(number + 1, html("i", { class: `chip seat-${seat}`, role: "img", "aria-label": playback.seats[seat].side }), inWords(playback, action)))];
    return [
      html("p", {}, html("span", { class: `badge ${blame}` }, label), " ", story(playback, mistake)),
      html("div", { class: "line", role: "group", "aria-label": "How the game could have gone" }, steps),
    ];
  }

  function point(index, depth) {
    const mistake = viewer.mistakeAt(index);
    previous.ariaDisabled = !mistakes.some((each) => each.index < index);
    next.ariaDisabled = !mistakes.some((each) => each.index > index);
    count.textContent = mistake ? placeText(playback, mistake) : countText(mistakes);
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
