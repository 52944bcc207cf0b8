// <game-replay> shows a finished game. With data-linked it owns the page's keys and its #fragment: #12 is the
// position after action 12, and #before-12 the one in which it was chosen.
// With data-autoplay it starts by itself. It sends "shown" once it is drawn.

import { Board, embeddedJson } from "./board.js";
import { prefersStillness } from "./dom.js";
import { Viewer } from "./viewer.js";
import { watchingButtons } from "./watching.js";

function linked() {
  const [, before, number] = location.hash.match(/^#(before-)?(\d+)$/) ?? [];
  return number ? Number(number) - Boolean(before) : null;
}

function followAddress(viewer) {
  let pending;
  viewer.addEventListener("step", () => {
    // A mistake is shown from the position before it, so the number is the caption's either way.
    const isBefore = Boolean(viewer.mistakeAt(viewer.index));
    const action = viewer.index + isBefore;
    const fragment = `#${isBefore ? "before-" : ""}${action}`;
    for (const option of document.querySelectorAll("[data-debug-action]")) {
      const isFault = viewer.playback.fault && viewer.index === viewer.end;
      option.textContent = action > viewer.playback.opening && !isFault ? ` --action ${action}` : "";
    }
    for (const link of document.querySelectorAll("a[data-at-position]")) {
      const address = new URL(link.href);
      address.searchParams.set("index", viewer.index);
      link.href = address;
      link.ariaDisabled = viewer.playback.frames[viewer.index].player === null;
    }
    for (const button of document.querySelectorAll("[data-copy-position]")) {
      button.dataset.copy = new URL(fragment, location.href);
    }
    // Browsers ration changes of address, and a scrubber makes many.
    clearTimeout(pending);
    if (viewer.index !== (linked() ?? 0)) {
      pending = setTimeout(() => history.replaceState(null, "", fragment), 150);
    }
  });
  addEventListener("hashchange", () => linked() !== null && viewer.seek(linked()));
  return linked();
}

customElements.define(
  "game-replay",
  class extends HTMLElement {
    async connectedCallback() {
      const playback = embeddedJson(this);
      const viewer = new Viewer(this, await Board.load(this.dataset.board), playback);
      viewer.deck.append(watchingButtons(viewer));
      const isLinked = "linked" in this.dataset;
      viewer.listenForKeys(isLinked);
      const wanted = isLinked ? followAddress(viewer) : null;
      viewer.show(wanted ?? (playback.fault && !viewer.hidesResult ? viewer.end : 0));
      this.dispatchEvent(new Event("shown", { bubbles: true }));
      if ("autoplay" in this.dataset && !playback.fault && !prefersStillness()) viewer.play();
    }
  },
);
