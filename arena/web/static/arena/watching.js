// These buttons make a replay fill the screen, and hide whatever tells how it ends.

import { html } from "./dom.js";

const STORED = "arena.hides-result";

// A browser may refuse a page its storage, and the choice then lasts as long as the page.
function remembered(value) {
  try {
    if (value !== undefined) localStorage.setItem(STORED, value);
    return localStorage.getItem(STORED) === "true";
  } catch {
    return Boolean(value);
  }
}

export function watchingButtons(viewer) {
  const { root } = viewer;
  const page = document.documentElement;
  const button = (onclick) => html("button", { type: "button", class: "small", onclick });
  const hide = button(() => setHidden(remembered(!viewer.hidesResult)));
  const enlarge = button(() => setFull(!root.classList.contains("full-screen")));

  function setHidden(isHidden) {
    viewer.hidesResult = root.classList.toggle("hides-result", isHidden);
    hide.textContent = isHidden ? "Show the result" : "Hide the result";
    if (root.querySelector(".board > *")) viewer.show(viewer.index);
  }

  // The class does the filling, since an iPhone has no full screen to ask for.
  function setFull(isFull) {
    root.classList.toggle("full-screen", isFull);
    enlarge.textContent = isFull ? "Leave full screen" : "Full screen";
    if (isFull) page.requestFullscreen?.().catch(() => {});
    else if (document.fullscreenElement) document.exitFullscreen();
  }

  document.addEventListener("fullscreenchange", () => document.fullscreenElement || setFull(false));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && root.classList.contains("full-screen") && setFull(false));
  // The editor's test and a person's own game are never hidden unasked.
  setHidden(root.matches("[data-linked]") && remembered());
  setFull(false);
  return html("div", { class: "row watching" }, hide, enlarge);
}
