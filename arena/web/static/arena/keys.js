// A key belongs to the focused control or to the page. A control that was clicked keeps the focus too, but
// only one that was reached by keyboard keeps its keys.

const TYPED_INTO = "textarea, [contenteditable], input:not([type=range], [type=checkbox], [type=radio], [type=submit])";
const TAKES_SPACE = "button, summary, [role=button], select, input:not([type=range])";
const TAKES_ARROWS = "select, [type=radio], .scroll";

let wasClicked = false;
addEventListener("pointerdown", () => (wasClicked = true), true);
addEventListener("keydown", ({ key }) => (wasClicked &&= key !== "Tab" && key !== "Enter"), true);

export function isForControl({ key, target, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey || target.closest(TYPED_INTO)) return true;
  return !wasClicked && Boolean(target.closest(key === " " ? TAKES_SPACE : TAKES_ARROWS));
}

// Keeps a key from the browser. Some press the focused button as Space comes up, whatever became of its going down.
export function takeKey(event) {
  event.preventDefault();
  if (event.key === " " && !event.repeat) addEventListener("keyup", (up) => up.preventDefault(), { once: true });
}
