// Every page works without this file. It adds live updates, local times and copy buttons.

import { morph } from "./morph.js";

const MILLISECONDS = { busy: 1500, idle: 5000, hidden: 30_000, patience: 10_000 };
const REST_PER_WORK = 4; // A page that is slow to make is asked for less often.
const localTime = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const content = document.getElementById("content");
const warning = document.getElementById("out-of-date");
let known = { title: document.title, at: new Date() };

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time[data-local]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

// A page follows the lab for as long as it has an element with data-live: slowly, if all of them say "idle".
async function follow() {
  let took = 0;
  while (content.querySelector("[data-live]")) {
    const pace = document.hidden ? "hidden" : content.querySelector('[data-live]:not([data-live="idle"])') ? "busy" : "idle";
    await pause(Math.max(MILLISECONDS[pace], Math.min(REST_PER_WORK * took, MILLISECONDS.hidden)));
    const start = performance.now();
    const trouble = await refresh().catch(() => "The lab does not answer.");
    took = trouble ? 0 : performance.now() - start;
    showTrouble(trouble);
  }
}

function pause(milliseconds) {
  return new Promise((resume) => {
    setTimeout(resume, milliseconds);
    document.onvisibilitychange = () => document.hidden || resume();
  });
}

// Returns what kept it from refreshing, if anything did.
async function refresh() {
  const response = await fetch(location.href, {
    headers: { "X-Refresh": "1" },
    redirect: "manual",
    signal: AbortSignal.timeout(MILLISECONDS.patience),
  });
  if (response.type === "opaqueredirect") return "You are signed out.";
  if (!response.ok) return `The lab answers with error ${response.status}.`;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  showLocalTimes(page);
  morph(content, page.getElementById("content"));
  known = { title: page.title, at: new Date() };
  document.dispatchEvent(new Event("refreshed"));
}

function showTrouble(trouble) {
  const sentence = trouble ? `${trouble} This page shows how things were at ${localTime.format(known.at)}.` : "";
  if (warning.textContent !== sentence) warning.textContent = sentence;
  warning.hidden = !trouble;
  document.title = trouble ? `${trouble} · jitlab` : known.title;
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only on HTTPS and localhost. Elsewhere the text stays selected.
  await navigator.clipboard?.writeText(source.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit-on-change]")) target.form.requestSubmit();
});

showLocalTimes(document);
follow();
