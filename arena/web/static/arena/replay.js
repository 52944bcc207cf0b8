// <game-replay> shows a finished game. With data-linked it owns the page's keys and its #fragment: #12 is the
// position after action 12, #before-12 the one in which it was chosen, and #before-12-better-3 the one after
// three actions of the better line from there.
// With data-autoplay it starts by itself. It sends "shown" once it is drawn.

import { Board, embeddedJson } from "./board.js";
import { prefersStillness } from "./dom.js";
import { Viewer } from "./viewer.js";
import { watchingButtons } from "./watching.js";

// Returns the {index, depth} that the address names, or null.
function linked() {
  const [, before, number, depth = 0] = location.hash.match(/^#(before-)?(\d+)(?:-better-(\d+))?$/) ?? [];
  return number ? { index: Number(number) - Boolean(before), depth: Number(depth) } : null;
}

// Every link of the page, and its address, then names the position on screen.
function followAddress(viewer) {
  let pending;
  viewer.addEventListener("step", () => {
    const { index, depth } = viewer;
    // A mistake is shown from the position before it, so the number is the caption's either way.
    const isBefore = Boolean(viewer.mistakeAt(index));
    const action = index + isBefore;
    const fragment = `#${isBefore ? "before-" : ""}${action}${depth ? `-better-${depth}` : ""}`;
    for (const option of document.querySelectorAll("[data-debug-action]")) {
      const isFault = viewer.playback.fault && index === viewer.end;
      option.textContent = action > viewer.playback.opening && !isFault ? ` --action ${action}` : "";
    }
    for (const link of document.querySelectorAll("a[data-at-position]")) {
      const address = new URL(link.href);
      address.searchParams.set("index", index);
      if (depth) address.searchParams.set("better", depth);
      else address.searchParams.delete("better");
      link.href = address;
      link.ariaDisabled = viewer.frame.player === null;
    }
    for (const button of document.querySelectorAll("[data-copy-position]")) {
      button.dataset.copy = new URL(fragment, location.href);
    }
    // Browsers ration changes of address, and a scrubber makes many.
    clearTimeout(pending);
    if (index !== (linked()?.index ?? 0) || depth !== (linked()?.depth ?? 0)) {
      pending = setTimeout(() => history.replaceState(null, "", fragment), 150);
    }
  });
  addEventListener("hashchange", () => {
    if (!linked()) return;
    viewer.leadWith(linked().index);
    viewer.seek(linked().index, linked().depth);
    viewer.bringIntoView();
  });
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
      viewer.leadWith(wanted?.index);
      viewer.show(wanted?.index ?? (playback.fault && !viewer.hidesResult ? viewer.end : 0), wanted?.depth);
      // After a reload or the Back button, the browser puts the page back where it was.
      if (wanted && performance.getEntriesByType("navigation")[0]?.type === "navigate") viewer.bringIntoView();
      this.dispatchEvent(new Event("shown", { bubbles: true }));
      if ("autoplay" in this.dataset && !playback.fault && !prefersStillness()) viewer.play();
    }
  },
);
