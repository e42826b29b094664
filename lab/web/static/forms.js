// Every form works without this file, since the server takes each once. See lab/web/posting.

// The second click of a double click may land on the next page, where Retry has taken the place of Cancel.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// A file that is chosen takes the place of those that were kept, unless they are ticked again.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file" || target.files.length === 0) return;
  for (const kept of target.closest("[data-kept-files]")?.querySelectorAll("[name=kept]") ?? []) kept.checked = false;
});

// A folded part must not hide a kept file or a refusal.
document.addEventListener("DOMContentLoaded", () => {
  for (const part of document.querySelectorAll("form details")) {
    if (part.querySelector("[data-kept-files], .is-invalid")) part.open = true;
  }
});
