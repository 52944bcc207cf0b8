// This module asks the arena from a page that stays open for long, through cuts in the network and changes of log-in.

const PATIENCE_MS = 15_000;

// A log-in renews the token, so the cookie's may be newer than the page's.
export const csrfToken = (pages) => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? pages;

// Gives the {text} of the answer, a refusal's included, or else its {trouble}: "logged out", "not yours" or "silence".
export async function ask(address, { csrf, ...options }) {
  try {
    const response = await fetch(address, {
      ...options, headers: { "X-CSRFToken": csrfToken(csrf) }, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.type === "opaqueredirect" || response.status === 403) return { trouble: "logged out" };
    if (response.status === 404) return { trouble: "not yours" };
    return response.ok || response.status === 400 ? { ok: response.ok, text: await response.text() } : { trouble: "silence" };
  } catch {
    return { trouble: "silence" };
  }
}

// Ends early when trying again is likely to help: the network is back, or the person is, from another tab.
export function pause(ms) {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const end = () => resolve(waiting.abort());
    for (const name of ["online", "focus"]) addEventListener(name, end, { signal: waiting.signal });
    setTimeout(end, ms);
  });
}
