// Step 3: one question at a time.

import { api } from "./api.js";
import { askLabel } from "./dialogs.js";
import {
  $,
  banner,
  bar,
  button,
  counted,
  empty,
  fill,
  h,
  kbd,
  link,
  number,
  seconds,
} from "./dom.js";
import { change, turn } from "./edits.js";
import { chooseFiles } from "./importing.js";
import { shortcuts } from "./keys.js";
import { BACKGROUND } from "./names.js";
import { animated, drawing, mirror } from "./pictures.js";
import { prepare } from "./record.js";
import { act, same, store, watchIn } from "./store.js";

const KEYS = "1234567890acdefghijklopqrtvwxyz"; // without those of the commands
const root = $("#questions");
let view = null;
let insist = false; // on questions that would add little
let latest = 0; // requests are numbered, so that a slow answer never replaces a newer one
let shown = 0;
let answering = false;

async function load() {
  const mine = ++latest;
  if (!view) fill(root, h("p.busy", "Comparing the takes…"));
  const next = await api(insist ? "question?insist" : "question").catch((error) => ({ error }));
  if (mine < shown) return;
  shown = mine;
  if (next.error || !same(next, view)) {
    view = next;
    render();
  }
}

/** One at a time, until the next question shows, so that a doubled key press is not two answers. */
async function answer(label, { id } = view.question) {
  if (answering) return;
  answering = true;
  await act("answer", { id, label });
  await load();
  answering = false;
}

const unanswer = () => view?.last && turn("undo", view.last);

async function nameIt() {
  const { question } = view;
  const label = await askLabel("What is this gesture called?", { confirm: "Answer" });
  if (label !== null) answer(label, question);
}

async function save() {
  if (await change("save-labels")) location.hash = "train";
  insist = false;
}

/** Pairs of a key and a gesture, while keys last. One that is named by a free key gets that. */
function keyed() {
  const free = new Set(KEYS);
  return view.gestures.map((label) => {
    const key = free.has(label.toLowerCase()) ? label.toLowerCase() : [...free][0];
    free.delete(key);
    return [key, label];
  });
}

const choice = (key, text, onclick, kind = "") =>
  button([key && kbd(key.toUpperCase()), h("span.clip", text)], onclick, {
    kind,
    key: `key ${key ?? text}`,
    "aria-keyshortcuts": key,
  });

function tally() {
  const { asked, inferred, deferred, unsaved, question } = view;
  const counts = { asked, inferred, deferred };
  const words = { asked: "answered", inferred: "inferred", deferred: "still unlabelled" };
  const key = Object.entries(counts).map(([kind, n]) =>
    h(`i.${kind}`, h("b", number(n)), ` ${words[kind]}`),
  );
  const onward = button(unsaved || !asked ? "Save labels and train" : "Go on to Train", save, {
    kind: question && deferred ? "" : "primary",
    key: "save",
    disabled: !unsaved && !asked,
  });
  const unsure = "More answers may change what is inferred.";
  const enough = question && !deferred && h("small", unsure);
  return h(
    "div.panel.tally",
    h("div.heading", h("div.key.grow", { role: "status" }, key), enough, onward),
    bar(counts),
  );
}

function lookAlike({ picture, label, name }) {
  const caption = h("figcaption", h(label ? "b.clip" : "span.clip", label || "no label yet"));
  return h("figure.card", { title: name }, h("div.picture", drawing(picture)), caption);
}

function question() {
  const { question: take, look_alikes: alike, gestures, asked, last } = view;
  const stage = h(
    "div.panel",
    h(
      "div.heading",
      h("h2", `Question ${asked + 1}: what is this?`),
      h("small.clip", `${take.name}, ${seconds(take.seconds)}`),
    ),
    h("div.picture.stage", animated(take.picture, take.seconds)),
  );
  const beside = h(
    "div.panel",
    h("h2", "Its look-alikes"),
    alike.length
      ? h("div.cards", alike.map(lookAlike))
      : h("p.hint", "No other take is like this one."),
  );
  const answers = h(
    "div.panel.answers",
    h(
      "div.line",
      keyed().map(([key, label]) => choice(key, label, () => answer(label))),
      choice("n", "New gesture…", nameIt, gestures.length ? "" : "primary"),
    ),
    h(
      "div.line",
      choice("b", "Not a gesture", () => answer(BACKGROUND), "quiet"),
      choice("s", "Skip", () => answer(null), "quiet"),
      choice("m", "Mirror", () => mirror(), "quiet"),
      last && undoButton(),
    ),
  );
  return [h("div.columns.question", stage, beside), answers];
}

const undoButton = () => choice("u", `Undo: ${view.last.told}`, unanswer, "quiet");

function finished() {
  const sizes = view.counts.toSorted(([a], [b]) => a.localeCompare(b));
  const rest = `${counted(view.deferred, "take")} will stay unlabelled rather than be guessed.`;
  const more = () => {
    insist = true;
    load();
  };
  const chip = ([label, count]) => h("li", h("span.clip", label), h("b", number(count)));
  return [
    empty(
      view.more ? "More questions would add little" : "No questions are left",
      view.deferred ? rest : `Every take ${view.unsaved ? "gets" : "has"} a label.`,
      view.more && button("Keep asking", more, { kind: "" }),
      view.last && undoButton(),
    ),
    h("ul.chips", sizes.map(chip)),
  ];
}

function render() {
  if (view.error) return fill(root, banner("bad", view.error.message));
  const warnings = view.warnings?.map((text) => banner("", text));
  if (view.total) return fill(root, warnings, tally(), view.question ? question() : finished());
  const help =
    "This step is optional. Record or import motion without naming it, and two or three answers a gesture will label most of it.";
  fill(
    root,
    empty(
      "Nothing to label",
      help,
      button("Record without a name", () => prepare(""), { kind: "" }),
      button("Import files", chooseFiles, { kind: "" }),
      store.takes?.takes.length && link("train", "Go on to Train →", "primary"),
    ),
  );
}

watchIn("label", () => [store.state.run, store.state.versions.takes, store.state.undo], load);

shortcuts("label", () => ({
  u: unanswer,
  m: () => mirror(),
  ...(view?.question && {
    n: nameIt,
    b: () => answer(BACKGROUND),
    s: () => answer(null),
    ...Object.fromEntries(keyed().map(([key, label]) => [key, () => answer(label)])),
  }),
}));
