// Text reaches the page only as text nodes, so no name can be taken for markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// What is unchanged is left alone. That spares a layout, keeps a selection, and is not read aloud again.

export function setChildren(node, children) {
  const same = (child, at) => child.isEqualNode(node.childNodes[at]);
  if (children.length !== node.childNodes.length || !children.every(same)) node.replaceChildren(...children);
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Show a message, or hide its place if there is none. */
export function say(node, message) {
  setText(node, message || "");
  node.hidden = !message;
}

/** A figure in bold, with its range beside it. */
export const ranged = (value, range = "") => [element("b", "", value), " ", element("small", "", range)];

/** Call `move` with −1 or 1 for an arrow key, and with −∞ or ∞ for Home or End. */
export function onArrows(node, move) {
  const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };
  node.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(steps[event.key]);
  });
}

/** Return the item so many steps from an index, stopping at either end. */
export const stepped = (items, index, step) => items[Math.min(Math.max(index + step, 0), items.length - 1)];

export const nearest = (items, distance) =>
  items.reduce((best, item) => (distance(item) <= distance(best) ? item : best), items[0]);
