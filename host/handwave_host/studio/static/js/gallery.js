// Step 2: the takes as cards, by gesture.

import { $, button, counted, empty, fill, h, link, number, seconds, svg } from "./dom.js";
import { relabel, remove } from "./edits.js";
import { shortcuts } from "./keys.js";
import { BACKGROUND } from "./names.js";
import { mirror, pictureOf } from "./pictures.js";
import { kindOf, prepare } from "./record.js";
import { store, watchIn } from "./store.js";

const FEWEST_SHOWN = 4; // places for a gesture's cards: a narrow page gets two rows
const MORE_ROWS = 6;
const ICONS = { Relabel: "M2 14l1-4 8-8 3 3-8 8z", Delete: "M2 4h12M6 4V2h4v2M4 4l1 10h6l1-10" };

const gallery = $("#gallery");
const moreRows = new Map(); // by label
const selected = new Set();
let seen = null; // the ids at the last drawing, to tell new takes by
let anchor = null; // where a range of cards starts

const isInferred = (take) => take.label && take.source === "inferred";
const allCards = () => [...gallery.querySelectorAll(".card")];
const columns = () => getComputedStyle($("#card-row")).gridTemplateColumns.split(" ").length;

/** What a key or a button acts on: the selection, or else the card in focus. */
function chosen() {
  const focused = document.activeElement.closest(".card")?.dataset.key;
  return store.takes.takes.filter(({ id }) => (selected.size ? selected.has(id) : id === focused));
}

function showSelection() {
  for (const card of allCards()) card.classList.toggle("selected", selected.has(card.dataset.key));
  $("#selection").hidden = !selected.size;
  $("#selection b").textContent = `${number(selected.size)} selected`;
}

function select(id, extend) {
  const ids = allCards().map((card) => card.dataset.key);
  const ends = [ids.indexOf(anchor), ids.indexOf(id)].sort((a, b) => a - b);
  if (extend && ends[0] >= 0) ids.slice(ends[0], ends[1] + 1).forEach((each) => selected.add(each));
  else if (!selected.delete(id)) selected.add(id);
  anchor = id;
  showSelection();
}

function selectNone() {
  selected.clear();
  showSelection();
}

function onCardKey(event) {
  const cards = allCards();
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === " " && cards.includes(event.target))
    select(event.target.dataset.key, event.shiftKey);
  else if (step) cards[cards.indexOf(event.currentTarget) + step]?.focus();
  else return;
  event.preventDefault();
}

function tool(name, take, action) {
  const onclick = (event) => {
    event.stopPropagation();
    event.target.closest(".card").focus();
    action([take]);
  };
  const icon = svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] }));
  return h(
    "button",
    { onclick, title: name, "aria-label": `${name} ${take.name}`, tabindex: -1 },
    icon,
  );
}

/** A name that is too long loses its middle, since the number at its end tells the takes apart. */
function caption(name) {
  const [, start, end] = name.match(/^(.*?)(\D?\d{0,4})$/su);
  return h("span.name", h("span.clip", { title: name }, start), h("span", end));
}

function card(take, at) {
  const about = `${take.name} in ${take.file}${isInferred(take) ? ", label inferred" : ""}`;
  return h(
    `figure.card.${isInferred(take) ? "guessed" : ""}.${seen && !seen.has(take.id) ? "fresh" : ""}`,
    {
      "data-key": take.id,
      "aria-label": about,
      title: about,
      tabindex: at ? -1 : 0,
      onclick: (event) => select(take.id, event.shiftKey),
      onkeydown: onCardKey,
    },
    pictureOf(take.id),
    h("figcaption", caption(take.name), h("span", seconds(take.seconds))),
    h("div.tools", tool("Relabel", take, relabel), tool("Delete", take, remove)),
  );
}

function group([label, takes]) {
  const extra = moreRows.get(label) ?? 0;
  const room = columns() * (Math.ceil(FEWEST_SHOWN / columns()) + extra);
  const shown = takes.slice(0, takes.length > room ? room - 1 : room);
  const kind = kindOf(label);
  const inferred = takes.filter(isInferred).length;
  const facts = [
    counted(takes.length, "take"),
    inferred && `${number(inferred)} inferred`,
    label !== BACKGROUND && kind !== "one-shot" && kind,
  ];
  const action = (text, onclick) =>
    button(text, onclick, { kind: "quiet.small", key: `${text} ${label}` });
  const showMore = () => {
    moreRows.set(label, extra + MORE_ROWS);
    render();
  };
  const selectAll = () => {
    takes.forEach(({ id }) => selected.add(id));
    showSelection();
  };
  const hidden = takes.length - shown.length;
  const more = { kind: "more", key: `more ${label}`, "data-repeats": true };
  return h(
    "section.group",
    { "aria-label": label || "Unlabelled" },
    h(
      "div.line",
      h("h3", label || "Unlabelled"),
      h("small", facts.filter(Boolean).join(" · ")),
      label
        ? action("Add takes", () => prepare(label))
        : takes.some((take) => take.unlabelled) && link("label", "Label them", "small"),
      label && action("Rename", () => relabel(takes)),
      action("Select all", selectAll),
    ),
    h("div.cards", shown.map(card), hidden && button(`${number(hidden)} more`, showMore, more)),
  );
}

function render() {
  if (!store.takes) return fill(gallery, h("p.busy", "Reading the folder…"));
  const { takes } = store.takes;
  const ids = new Set(takes.map((take) => take.id));
  for (const id of selected) if (!ids.has(id)) selected.delete(id);
  const current = store.state.recording?.label;
  if (current !== undefined) gallery.dataset.first = current;
  const isFirst = (label) => label === gallery.dataset.first;
  const groups = [...Map.groupBy(takes.toReversed(), (take) => take.label)];
  groups.sort(([a], [b]) => isFirst(b) - isFirst(a) || a.localeCompare(b));
  const help =
    "Name a gesture above, press Record and perform it. Or drop recordings from another tool anywhere on this page.";
  fill(gallery, takes.length ? groups.map(group) : empty("No takes yet", help));
  $("#take-count").textContent = takes.length ? counted(takes.length, "take") : "Takes";
  seen = ids;
  showSelection();
}

const kinds = () => JSON.stringify(store.table.gestures?.map((g) => [g.label, g.kind]));
watchIn("record", () => [store.takes, kinds(), columns()], render);

$("#mirror").addEventListener("click", () => mirror());
$("#relabel-selected").addEventListener("click", () => relabel(chosen()));
$("#delete-selected").addEventListener("click", () => {
  $(".card.selected", gallery)?.focus({ preventScroll: true }); // this button is about to go
  remove(chosen());
});
$("#select-none").addEventListener("click", selectNone);
shortcuts("record", () => ({
  delete: () => remove(chosen()),
  backspace: () => remove(chosen()),
  r: () => relabel(chosen()),
  m: () => mirror(),
  escape: selectNone,
}));
