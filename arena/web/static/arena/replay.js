// <game-replay>: a finished game. With data-linked it owns the page's keys and its #fragment, which is the
// number of actions taken. With data-autoplay it starts by itself. It sends "shown" once it is drawn.

import { Board, embeddedJson } from "./board.js";
import { prefersStillness } from "./dom.js";
import { Viewer } from "./viewer.js";
import { watchingButtons } from "./watching.js";

function followAddress(viewer) {
  const linked = () => (/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : null);
  let pending;
  viewer.addEventListener("step", () => {
    for (const link of document.querySelectorAll("a[data-at-position]")) {
      const address = new URL(link.href);
      address.searchParams.set("index", viewer.index);
      link.href = address;
      link.ariaDisabled = viewer.playback.frames[viewer.index].player === null;
    }
    for (const button of document.querySelectorAll("[data-copy-position]")) {
      button.dataset.copy = new URL(`#${viewer.index}`, location.href);
    }
    // Browsers ration changes of address, and a scrubber makes many.
    clearTimeout(pending);
    if (viewer.index !== (linked() ?? 0)) {
      pending = setTimeout(() => history.replaceState(null, "", `#${viewer.index}`), 150);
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
      viewer.listenForKeys(isLinked ? document : this);
      const linked = isLinked ? followAddress(viewer) : null;
      viewer.show(linked ?? (playback.fault && !viewer.hidesResult ? viewer.end : 0));
      this.dispatchEvent(new Event("shown", { bubbles: true }));
      if ("autoplay" in this.dataset && !playback.fault && !prefersStillness()) viewer.play();
    }
  },
);
