// This module words actions as the game does, so that the list, the captions and the buttons all agree.

export function inWords({ words }, action) {
  if (action == null) return "hidden";
  return Object.hasOwn(words, action) ? words[action] : action;
}

export const upperFirst = (text) => text.charAt(0).toUpperCase() + text.slice(1);
