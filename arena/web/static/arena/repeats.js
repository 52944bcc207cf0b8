// The server does a form once for each value of its `once` field. A form that is meant anew gets a new value.

const PATIENCE_MS = 15_000;
// This holds the button that last sent a form, and the time.
let sent = null;

function renew(within) {
  sent = null;
  for (const field of within?.querySelectorAll("input[name=once]") ?? []) {
    field.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  }
}

// The Back button brings a page back with the values that it has sent already.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0]?.type !== "navigate") renew(document);
});

// A form that was answered in place can be sent again. If no answer came, another try must count as the same.
document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr, requestConfig } }) => {
  const isAnswered = xhr.status > 0 && xhr.status < 500 && !xhr.getResponseHeader("HX-Redirect");
  if (isAnswered && requestConfig.formData.has("once")) renew(elt.closest("form"));
});

// A browser shows only the answer to the last request, and only the first answer holds a new token or link.
// The button works again after a while, since a download or the Stop button leaves the page where it is.
document.addEventListener("submit", (event) => {
  const { submitter, target, timeStamp } = event;
  if (event.defaultPrevented || target.method !== "post") return;
  if (sent?.submitter === submitter && timeStamp - sent.timeStamp < PATIENCE_MS) event.preventDefault();
  else sent = { submitter, timeStamp };
});

// On a fast site a double click's second half lands on the next page, where Pause has become Resume.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    const sends = button?.matches("[hx-post]") || (button?.type === "submit" && button.form?.method === "post");
    if (event.detail < 2 || !sends) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
