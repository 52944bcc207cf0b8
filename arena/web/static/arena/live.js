// A live page asks for its own address again and again, and takes over all of the answer. So no part of it
// can contradict another. Its <main> has `data-refresh`, in seconds, for as long as the page may change.

import { account } from "./account.js";
import { html } from "./dom.js";
import { morph } from "./morph.js";
import { pause } from "./requests.js";

const PATIENCE_MS = 15_000;
const main = document.querySelector("main");
let lastHeard = new Date();

// Puts a banner on the page, or with no words takes it away.
function tell(...words) {
  const banner = html("p", { id: "out-of-date", class: "banner", role: "alert" }, ...words);
  const shown = document.getElementById(banner.id);
  if (shown?.textContent === banner.textContent) return;
  shown?.remove();
  if (words.length) document.body.prepend(banner);
}

function heard() {
  lastHeard = new Date();
  tell();
}

const since = () => `This page shows how things stood at ${lastHeard.toLocaleTimeString([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" })}.`;
const tellOfSilence = () => tell(`The site does not answer. ${since()} The page keeps trying to update.`);

function tellOfLogOut() {
  const href = `/login?next=${encodeURIComponent(location.pathname + location.search)}`;
  tell(`You are no longer logged in. ${since()} `, html("a", { href }, "Log in"));
}

const filesOf = (page) => [...page.head.querySelectorAll("script[src], link[href]")].map((tag) => tag.outerHTML).join();

function takeOver(newer) {
  const reader = newer.querySelector("meta[name=account]").content;
  if (account && reader !== account) return tellOfLogOut();
  // The visitor has logged in elsewhere, or the page now needs other scripts or styles.
  if (reader !== account || filesOf(newer) !== filesOf(document)) return location.reload();
  const focused = document.activeElement;
  document.title = newer.title;
  for (const part of ["#banners", "main"]) morph(document.querySelector(part), newer.querySelector(part));
  // An element that has moved loses the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  window.htmx.process(main);
  heard();
}

async function refresh() {
  // The server answers 204 if the stamp that it gave the page still holds.
  const headers = { "Arena-Stamp": main.dataset.stamp ?? "" };
  const answer = await fetch(location.href, { headers, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  if (answer.status === 204) heard();
  else if (answer.ok) takeOver(new DOMParser().parseFromString(await answer.text(), "text/html"));
  else if (answer.type === "opaqueredirect") tellOfLogOut();
  else if (answer.status < 500) tell(`${since()} Since then the page has been deleted, or you are no longer allowed to see it.`);
  else tellOfSilence();
}

async function stayLive() {
  while (main.dataset.refresh) {
    await pause(1000 * main.dataset.refresh);
    // A page that a log-out has locked has lost its <main>.
    if (!document.hidden && main.isConnected) await refresh().catch(tellOfSilence);
  }
}

stayLive();

// Some parts wait for one answer through htmx, such as a test in the editor. They lose the server in the same way.
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb !== "get") return;
  if (xhr.status > 0 && xhr.status < 500) heard();
});
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ detail: { xhr, requestConfig } }) => {
    if (requestConfig.verb === "get" && (xhr.status === 0 || xhr.status >= 500)) tellOfSilence();
  });
}
