"use strict";

const originsOf = (node) => node.dataset.origins.split(" ").filter(Boolean);
const bytecodeOf = (node) => node.querySelector("small").textContent;

function blockOf(node) {
  let line = node;
  while (line && !line.matches(".block")) line = line.previousElementSibling;
  return line?.dataset.block;
}

function choose(main, clicked) {
  const wasChosen = clicked.matches(".clicked");
  for (const marked of main.querySelectorAll(".chosen, .related")) {
    marked.classList.remove("chosen", "related", "clicked");
  }
  if (wasChosen) return;
  clicked.classList.add("chosen", "clicked");

  let inFinalCode = clicked;
  if (clicked.matches(".node")) {
    const origins = new Set(originsOf(clicked));
    const bytecode = bytecodeOf(clicked);
    for (const node of main.querySelectorAll(".node")) {
      if (originsOf(node).some((origin) => origins.has(origin))) node.classList.add("chosen");
      else if (bytecode && bytecodeOf(node) === bytecode) node.classList.add("related");
    }
    inFinalCode = main.querySelector('[data-phase="FINAL_CODE"] .chosen');
  }
  const blocks = clicked.matches(".block") ? ".block" : "g.block";
  for (const block of main.querySelectorAll(blocks)) {
    if (block.dataset.block === blockOf(inFinalCode)) block.classList.add("chosen");
  }
  for (const column of main.querySelectorAll("[open] > .column")) {
    if (!column.contains(clicked)) reveal(column);
  }
}

// Not scrollIntoView, which would also scroll the columns sideways, away from the click.
function reveal(column) {
  const target = column.querySelector(".chosen") ?? column.querySelector(".related");
  if (!target) return;
  const inner = target.getBoundingClientRect();
  const outer = column.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    column.scrollTop += inner.top - outer.top - outer.height / 3;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    column.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

const mains = document.querySelectorAll("main");
for (const drawing of document.querySelectorAll(".drawing")) {
  drawing.style.setProperty("--width", `${drawing.querySelector("svg").getAttribute("width")}px`);
}
for (const main of mains) {
  main.addEventListener("click", (event) => {
    const clicked = event.target.closest(".node, .block");
    if (clicked) choose(main, clicked);
  });
  for (const details of main.querySelectorAll("details")) {
    details.addEventListener("toggle", () => reveal(details.querySelector(".column")));
  }
}

const menu = document.getElementById("case");
const showCase = () => mains.forEach((main, index) => (main.hidden = index !== menu.selectedIndex));
menu.addEventListener("change", showCase);
addEventListener("pageshow", showCase);
