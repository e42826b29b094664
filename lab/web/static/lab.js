// Every page works without this file. It adds live updates, local times and copy buttons.

const POLL_MILLISECONDS = 1500;
const localTime = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
  }
}

// An element with data-live is replaced by its fresh copy. When its value changes, so has the rest of the page.
async function followLiveParts() {
  const parts = document.querySelectorAll("[data-live]");
  if (parts.length === 0) return;
  const response = document.hidden ? null : await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of parts) {
      const fresh = page.getElementById(part.id);
      if (fresh?.dataset.live !== part.dataset.live) return location.reload();
      if (!part.contains(document.activeElement)) part.replaceWith(fresh);
    }
    showLocalTimes();
  }
  setTimeout(followLiveParts, POLL_MILLISECONDS);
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

showLocalTimes();
setTimeout(followLiveParts, POLL_MILLISECONDS);
