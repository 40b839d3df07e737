// @ts-check
// Makes the page equal to a newer copy of itself, around whatever the reader is doing.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/**
 * @param {Element} within
 * @returns {Control[]}
 */
export function controlsOf(within) {
  return /** @type {Control[]} */ ([...within.querySelectorAll("input[name], textarea[name], select[name]")]);
}

/** @param {Control} control */
export function edited(control) {
  if (!(control instanceof HTMLSelectElement)) return control.value !== control.defaultValue;
  return control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
}

/**
 * An open dialog or an edited form stays exactly as it is. That also keeps the
 * revision that an edit started from, so that the server can refuse a stale one.
 * @param {Element} element
 */
function inUse(element) {
  return element.matches("dialog[open]") || (element.matches("form") && controlsOf(element).some(edited));
}

/** @param {Node} node */
function holdsDraft(node) {
  return node instanceof Element && [node, ...node.querySelectorAll("dialog[open], form")].some(inUse);
}

/** @param {Node} node */
function keyOf(node) {
  return node instanceof Element ? [node.nodeName, node.getAttribute("id"), node.getAttribute("data-key")].join() : node.nodeName;
}

/**
 * @param {Node} old
 * @param {Node} fresh
 */
export function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (inUse(old)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "style") continue; // the reader's
    if (value === null) old.removeAttribute(name);
    else if (value !== old.getAttribute(name)) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function patchChildren(old, fresh) {
  const spare = Map.groupBy([...old.childNodes], keyOf);
  const pairs = [...fresh.childNodes].map((child) => ({ child, match: spare.get(keyOf(child))?.shift() }));
  const unmatched = new Set([...spare.values()].flat());

  // A transcript keeps the posts that newer ones have pushed off its last page.
  let place = old.firstChild;
  if (old.hasAttribute("data-grows")) {
    const first = pairs.find(({ child }) => child instanceof Element)?.match;
    for (; first && place && place !== first; place = place.nextSibling) unmatched.delete(place);
  }
  const drop = (/** @type {ChildNode} */ node) => holdsDraft(node) || node.remove();

  for (const { child, match } of pairs) {
    while (place && unmatched.has(place)) place = place.nextSibling;
    if (match) patch(match, child);
    if (match && match === place) place = place.nextSibling;
    else if (!match || !(match.contains(document.activeElement) || holdsDraft(match))) old.insertBefore(match ?? child, place);
  }
  unmatched.forEach(drop);
}
