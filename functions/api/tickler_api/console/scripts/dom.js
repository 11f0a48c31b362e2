// Builds elements, and brings the page into line with them. Text only ever becomes a text node.

const SVG = new Set(["svg", "path", "circle", "line", "rect", "g", "title"]);
const HANDLERS = ["onclick", "oninput", "onkeydown"];
// The user or the browser sets these, so drawing again leaves them alone.
const UNTOUCHED = new Set(["open", "aria-busy", "style"]);

/** `h("p.muted", {title: "…"}, "text")`. Children that are null, false or "" are left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (name === "key") node.dataset.key = value;
    else if (typeof value === "boolean" && !name.startsWith("aria-")) node.toggleAttribute(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...nodes(rest));
  return node;
}

export const byId = (id) => document.getElementById(id);

/**
 * Makes `parent` hold `children`, changing only what differs, so that focus, selection and scrolling stay.
 * Elements are matched by `key`, or else by their tag and order.
 */
export function render(parent, ...children) {
  // If the focused element goes, focus moves to its row, a neighbouring row, or what holds them.
  const refuges = [];
  for (let node = document.activeElement; node; node = node.parentElement?.closest("[tabindex], dialog")) {
    refuges.push(node);
    if (node.matches("li")) refuges.push(...[node.nextElementSibling, node.previousElementSibling].filter(Boolean));
  }
  patchChildren(parent, nodes(children));
  if (document.activeElement !== refuges[0]) refuges.find((node) => node.isConnected)?.focus({ preventScroll: true });
}

function nodes(children) {
  const kept = children.flat(Infinity).filter((child) => child || child === 0);
  return kept.map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function patchChildren(parent, wanted) {
  const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const patched = wanted.map((node) => patch(spare.get(identity(node))?.shift(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  patched.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

function patch(node, wanted) {
  if (!node || node === wanted) return wanted;
  if (node instanceof Text) {
    if (node.data !== wanted.data) node.data = wanted.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && !UNTOUCHED.has(name)) node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && !UNTOUCHED.has(name)) node.setAttribute(name, value);
  }
  for (const handler of HANDLERS) node[handler] = wanted[handler];
  patchChildren(node, [...wanted.childNodes]);
  return node;
}
