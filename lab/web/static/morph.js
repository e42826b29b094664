// Makes a part of the page like its fresh copy. Nodes that stay are kept, and so are focus, scrolling and selection.

const usedForms = new WeakSet();
for (const type of ["input", "submit"]) {
  document.addEventListener(type, ({ target }) => usedForms.add(target.form ?? target), true);
}

export function morph(element, fresh) {
  const focused = document.activeElement;
  update(element, fresh);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // Its row has moved.
}

function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
  } else if (!isLeftAlone(node)) {
    updateAttributes(node, fresh);
    updateChildren(node, fresh);
  }
}

// A form in use stays whole, since its hidden fields say what its user saw. A chart's insides are plotly's.
function isLeftAlone(element) {
  const isInUse = element.matches("form") && (usedForms.has(element) || element.contains(document.activeElement));
  return isInUse || element.matches("[data-chart]");
}

function holdsUsedForm(node) {
  return [node, ...(node.querySelectorAll?.("form") ?? [])].some((each) => usedForms.has(each));
}

function updateAttributes(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === element.getAttribute(name)) continue; // The reader opens and closes.
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

function updateChildren(element, fresh) {
  const old = Map.groupBy(element.childNodes, identity);
  const pairs = [...fresh.childNodes].map((child) => [old.get(identity(child))?.shift(), child]);
  // After a sign-out, or a colleague's decision, the fresh page lacks the form that holds a half-typed note.
  for (const gone of [...old.values()].flat()) if (!holdsUsedForm(gone)) gone.remove();
  let place = element.firstChild;
  for (const [kept, child] of pairs) {
    // Text gives way to an element, which would lose its state if it were moved.
    if (kept?.nodeType === Node.ELEMENT_NODE) {
      while (place !== kept && place.nodeType !== Node.ELEMENT_NODE) place = removed(place);
    }
    if (kept && kept === place) place = place.nextSibling;
    else element.insertBefore(kept ?? child, place);
    if (kept) update(kept, child);
  }
}

// Removes a node, and returns the one that followed it.
function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

// A button must never turn into another under the pointer, so a form or a row is known by where it leads.
function identity(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const leader = (node.matches("tr") && node.querySelector("a, form")) || node;
  const marks = ["id", "href", "action", "name", "data-chart"].map((name) => leader.getAttribute(name));
  return JSON.stringify([node.nodeName, node.classList[0], ...marks]);
}
