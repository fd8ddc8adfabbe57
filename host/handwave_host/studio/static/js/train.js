// Step 4: what training and the held-out takes say.

import { api } from "./api.js";
import { $, banner, bar, button, counted, empty, fill, h, link, number } from "./dom.js";
import { change, relabel, remove } from "./edits.js";
import { COMPARING, TESTING, TRAINING } from "./names.js";
import { pictureOf } from "./pictures.js";
import { act, store, watchIn } from "./store.js";

const STAGES = {
  [TRAINING]: "Training…",
  [TESTING]: "The table is ready. Testing on takes that were held out…",
  [COMPARING]: "Trying each strictness…",
  "": "The table is trained anew whenever the takes change, and tested on takes that it has not seen.",
};

const MOST_MISTAKES = 3;
const KINDS = ["one-shot", "repeating", "pose"];
const STRICTNESS = {
  off: "Like low, but never refuses a gesture that is marked with a button",
  low: "Forgives sloppy gestures",
  normal: "The default",
  high: "For when a false trigger costs most",
};

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;
const figure = (title, value, note) =>
  h("div.panel", h("h2", title), h("b", value), h("small", note));

function figures(findings) {
  const { accuracy, interval, score, proviso, nearest } = findings;
  const { false_per_hour: perHour, false_triggers: triggers } = findings;
  const { bytes, templates, ram_bytes: ram } = store.table;
  const name = store.state.table.foreign ? "Table in use, not the one tested here" : "Table";
  return h(
    "div.figures",
    accuracy
      ? figure(
          "Found, accepted and right",
          accuracy,
          `On ${counted(score.takes, "held-out take")}, so likely ${interval}. ${proviso}`,
        )
      : figure("Found, accepted and right", "–", "Needs more takes"),
    figure("Nearest is right", nearest ?? "–", "If the board noticed every take, and refused none"),
    figure(
      "False triggers an hour",
      perHour ?? "–",
      triggers ?? "Record background to measure this",
    ),
    bytes
      ? figure(
          name,
          kilobytes(bytes),
          `${counted(templates, "template")}, about ${kilobytes(ram)} of RAM`,
        )
      : figure("Table", "–", "None yet"),
  );
}

function gesture({ label, takes, score, accuracy, mistakes = [], kind, said, example }) {
  const found = kind && !said ? `${kind} (detected)` : "detect it";
  const choice = h(
    "select.small",
    {
      "aria-label": `Kind of ${label}`,
      "data-key": `kind ${label}`,
      onchange: ({ target }) => change("kind", { label, kind: target.value }),
    },
    ["", ...KINDS].map((value) => h("option", { value, selected: value === said }, value || found)),
  );
  const mixed = mistakes.slice(0, MOST_MISTAKES).map(([other, count]) => `${other} (${count})`);
  return h(
    "li.gesture",
    pictureOf(example, "thumb"),
    h(
      "div.grow",
      h(
        "div.heading",
        h("b.clip", label),
        h("small", counted(takes, "take")),
        choice,
        h("b", accuracy ?? "–"),
      ),
      score
        ? bar({ right: score.right, refused: score.refused, wrong: score.wrong })
        : h("small", kind ? "Too few takes to score" : "Not in the table"),
      mixed.length && h("small.mixed", `Taken for ${mixed.join(", ")}`),
    ),
  );
}

function strictnessPanel({ strictness }) {
  const { foreign, usable, strictness: chosen } = store.state.table;
  const choose = async (name) => (await act("strictness", { name })) ?? render();
  const row = ([name, about]) => {
    const {
      right,
      wrong,
      untaught,
      false_per_hour: perHour,
    } = strictness?.find((setting) => setting.name === name) ?? {};
    const radio = h("input", {
      type: "radio",
      name: "strictness",
      checked: name === chosen,
      disabled: foreign || !usable,
      "data-key": `strictness ${name}`,
      onchange: () => choose(name),
    });
    return h(
      "tr",
      h("th", { scope: "row" }, h("label", radio, h("b", name), h("small", about))),
      [right, wrong, untaught, perHour].map((value) =>
        h("td", value ?? (store.state.training ? "…" : "unknown")),
      ),
    );
  };
  const heads = ["Right", "Wrong", "Untaught refused", "False triggers an hour"];
  return h(
    "div.panel",
    h(
      "table.strictness",
      h(
        "tr",
        h("th", h("h2", "Strictness")),
        heads.map((text) => h("th", text)),
      ),
      Object.entries(STRICTNESS).map(row),
    ),
    h(
      "p.hint",
      "What each setting does to your held-out takes, if the board notices every one. ",
      foreign ? "Replace the table in use to choose here." : "Your choice is stored in the table.",
    ),
  );
}

function suspect(take) {
  const action = (text, onclick) =>
    button(h("span.clip", text), onclick, { key: `${text} ${take.id}` });
  return h(
    "li.suspect",
    pictureOf(take.id, "thumb"),
    h(
      "div.grow",
      h("p", h("b", take.name), ` · ${take.label}`),
      h("small", `${take.kind}: ${take.detail}`),
      h(
        "div.line",
        take.looks_like &&
          action(`Make it ${take.looks_like}`, () => relabel([take], take.looks_like)),
        action("Relabel…", () => relabel([take])),
        action("Delete", () => remove([take])),
      ),
    ),
  );
}

function suspectPanel({ suspects, suspect_count: count }) {
  if (!suspects) return null;
  return h(
    "div.panel",
    h("h2", count ? counted(count, "suspect take") : "No suspect takes"),
    count
      ? h("ul.rows.suspects", suspects.map(suspect))
      : h("p.hint", "None looks mislabelled, cut short, clipped or copied."),
    count > suspects.length &&
      h("p.hint", `${number(count - suspects.length)} more will show as you mend these.`),
  );
}

function advicePanel({ advice = [] }) {
  const item = (line) =>
    h(
      "li",
      line.split("`").map((part, at) => (at % 2 ? h("code", part) : part)),
    );
  return (
    advice.length && h("div.panel", h("h2", "What to do next"), h("ul.advice", advice.map(item)))
  );
}

function results(findings) {
  const { gestures, outcomes, method, problem } = findings;
  const key = h("div.key", h("i.right", "right"), h("i.refused", "refused"), h("i.wrong", "wrong"));
  return [
    problem && banner("", problem),
    figures(findings),
    h(
      "div.columns.results",
      h(
        "div.panel",
        h("div.heading", h("h2", "Gestures"), key),
        h("ul.rows", gestures.map(gesture)),
        method && h("p.hint", `${outcomes} ${method}`),
      ),
      h("div.stack", suspectPanel(findings), advicePanel(findings)),
    ),
    strictnessPanel(findings),
  ];
}

function render() {
  const help =
    "Record two or more gestures, a few takes of each. Training starts by itself and takes a moment.";
  const nothing =
    !store.state.training &&
    empty("Nothing to learn from yet", help, link("record", "Record a gesture", "primary"));
  fill($("#findings"), store.findings.gestures.length ? results(store.findings) : nothing);
}

watchIn(
  "train",
  () => [store.findings, store.state.table, store.table, Boolean(store.state.training)],
  render,
);

watchIn(
  "train",
  () => [store.state.training, store.state.table],
  () => {
    const { training, table } = store.state;
    $("#training").className = training ? "busy" : "";
    $("#training").textContent = STAGES[training];
    $("#findings").classList.toggle("stale", [TRAINING, TESTING].includes(training));
    $("#to-try").hidden = !table.usable;
  },
);

/** Answers are trained on at once, but what they infer waits for the person's word. */
async function offerInferred() {
  const seen = store.takes;
  const takes = seen?.takes ?? [];
  const isOpen = (take) => take.unlabelled || take.source === "inferred";
  const mayInfer = takes.some((take) => take.source === "asked") && takes.some(isOpen);
  const { unsaved } = mayInfer ? await api("question").catch(() => ({})) : {};
  if (seen !== store.takes) return;
  const save = button("Save labels", () => change("save-labels"));
  const text = () => `Your answers give ${counted(unsaved, "take")} a new inferred label.`;
  fill($("#unsaved"), unsaved && banner("", text(), save));
}

watchIn("train", () => [store.takes], offerInferred);
