// Builds elements. Strings always become text nodes, so a label is never markup.

export const $ = (selector, root = document) => root.querySelector(selector);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** h("p.hint", {title}, ...children). The attributes may be left out. Children may be nested in
 * arrays, and those that are false, null, 0 or empty are passed over. */
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  build(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  if (classes.includes("clip")) node.title ||= node.textContent; // a tooltip has what is cut off
  return node;
}

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replaces the children. The keyboard's focus moves on to the new element of the same `data-key`,
 * or else to the one with its tag that took its place, or else to the step's heading. */
export function fill(parent, ...children) {
  const hadFocus = parent.contains(document.activeElement);
  const old = hadFocus && document.activeElement.closest("[data-key]");
  const peers = () => (old ? [...parent.querySelectorAll(`${old.tagName}[data-key]`)] : []);
  const at = peers().indexOf(old);
  parent.replaceChildren(...present(children));
  if (!hadFocus) return;
  const now = peers();
  const same = now.find((node) => node.dataset.key === old.dataset.key);
  (same ?? now[at] ?? now.at(-1))?.focus({ preventScroll: true });
  if (same && typeof old.selectionStart === "number")
    same.setSelectionRange(old.selectionStart, old.selectionEnd);
  if (!parent.contains(document.activeElement))
    $("main > section:not([hidden]) h1").focus({ preventScroll: true });
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const seconds = (value) => `${value.toFixed(1)} s`;
export const kbd = (key) => h("kbd", { "aria-hidden": "true" }, key);

/** `key` lets the focus find it again after `fill`. `kind` is its classes, such as "quiet.small". */
export const button = (text, onclick, { kind = "small", key = text, ...more } = {}) =>
  h(`button.${kind}`, { onclick, "data-key": key, ...more }, text);

export const link = (step, text, kind = "") => h(`a.button.${kind}`, { href: `#${step}` }, text);

export const banner = (kind, text, action) => h(`div.banner.${kind}`, h("p", text), action);

/** A bar of shares, from counts by class. */
export const bar = (counts) =>
  h(
    "div.bar",
    Object.entries(counts).map(([kind, n]) => n && h(`i.${kind}`, { style: { flex: n } })),
  );

const DOODLE = "M24 6a19 19 0 1 0 8 2M62 8h28L62 42h28M108 27l11 15 26-35";

/** What stands in for a step that needs a table. */
export const noTable = ({ problem }) =>
  problem
    ? empty("No usable table", "The message above says why.")
    : empty(
        "No table yet",
        "Record a few takes, and a table is trained from them.",
        link("record", "Record a gesture", "primary"),
      );

export const empty = (title, text, ...actions) =>
  h(
    "div.empty",
    svg("svg", { viewBox: "0 0 150 50", "aria-hidden": "true" }, svg("path", { d: DOODLE })),
    h("h2", title),
    h("p", text),
    h("div.line", actions),
  );
