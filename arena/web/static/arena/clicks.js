// This makes a double click or a double tap count once, even if the first has changed what lies under the pointer.

const DOUBLE_MS = 450;
const DOUBLE_PX = 24;

export function ignoreSecondClicks(root, within) {
  let counted = null;
  let isTouch = false;
  root.addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType !== "mouse"), true);
  root.addEventListener("click", (event) => {
    const { detail, timeStamp, screenX, screenY } = event;
    if (!detail || !event.target.closest(within)) return; // A key's click has no count.
    const isClose = counted && timeStamp - counted.timeStamp < DOUBLE_MS &&
      Math.hypot(screenX - counted.screenX, screenY - counted.screenY) < DOUBLE_PX;
    // A mouse's clicks are counted by the system. Not every phone counts taps.
    if (isTouch ? isClose : detail === 2 || (detail > 2 && isClose)) {
      event.preventDefault();
      event.stopPropagation();
    } else counted = { timeStamp, screenX, screenY };
  }, true);
  // A key that is held down presses only once too.
  root.addEventListener("keydown", (event) => {
    if (!event.repeat || !["Enter", " "].includes(event.key) || !event.target.closest(within)) return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
}
