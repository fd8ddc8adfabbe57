// Step 4: what training and the held-out takes say.

import { $, banner, bar, counted, empty, fill, h, link, number } from "./dom.js";
import { relabel, remove, undo } from "./edits.js";
import { shortcuts } from "./keys.js";
import { pictureOf } from "./pictures.js";
import { act, store, watchIn } from "./store.js";

const STAGES = {
  training: "Training…",
  testing: "The table is ready. Testing on takes that were held out…",
  "": "The table is trained anew whenever the takes change, and tested on takes that it has not seen.",
};

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} kB`;
const figure = (title, value, note) =>
  h("div.panel", h("h2", title), h("b", value), h("small", note));

function figures({ accuracy, interval, score, false_per_hour: perHour, false_triggers: triggers }) {
  const { bytes, templates, ram_bytes: ram } = store.table;
  const name = store.state.foreign ? "Table in use, not the one tested here" : "Table";
  return h(
    "div.figures",
    accuracy
      ? figure(
          "Held-out accuracy",
          accuracy,
          `On ${counted(score.takes, "take")}; 95 % interval: ${interval}`,
        )
      : figure("Held-out accuracy", "–", "Needs more takes"),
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

function gesture({ label, takes, score, accuracy, mistakes = [], repeating, forced }) {
  const example = store.takes?.takes.findLast((take) => take.label === label);
  const inferred = store.takes?.takes.some((take) => take.label === label && take.inferred);
  const plainly = repeating && !forced;
  const kind = h("input", {
    type: "checkbox",
    checked: Boolean(repeating || forced),
    disabled: Boolean(plainly),
    "data-key": `repeating ${label}`,
    onchange: ({ target }) => act("repeating", { label, repeating: target.checked }),
  });
  const title = plainly
    ? "Its takes plainly repeat"
    : "Learn it as motion that goes on, and count its strokes";
  const mixed = mistakes.slice(0, 3).map(([other, count]) => `${other} (${count})`);
  return h(
    "li.gesture",
    pictureOf(example?.id, "thumb"),
    h(
      "div.grow",
      h(
        "div.heading",
        h("b.clip", label),
        h("small", counted(takes, "take")),
        h("label.hint", { title }, kind, "repeating"),
        h("b", accuracy ?? "–"),
      ),
      score
        ? bar({ right: score.right, refused: score.refused, wrong: score.wrong })
        : h("small", `Too few takes to score${inferred ? ": inferred ones do not count" : ""}`),
      mixed.length && h("small.mixed", `Taken for ${mixed.join(", ")}`),
    ),
  );
}

function suspect(take) {
  const button = (text, onclick) => h("button.small", { onclick }, h("span.clip", text));
  return h(
    "li.suspect",
    pictureOf(take.id, "thumb"),
    h(
      "div.grow",
      h("p.clip", h("b", take.name), ` · ${take.label}`),
      h("small", `${take.kind}: ${take.detail}`),
      take.id &&
        h(
          "div.line",
          take.looks_like &&
            button(`Make it ${take.looks_like}`, () => relabel([take], take.looks_like)),
          button("Delete", () => remove([take])),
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
  const { gestures, method, problem } = findings;
  const key = h("div.key", h("i.right", "right"), h("i.refused", "refused"), h("i.wrong", "wrong"));
  return [
    problem &&
      banner(
        "",
        problem,
        problem.includes("handwave label") && link("label", "Answer here", "small"),
      ),
    figures(findings),
    h(
      "div.columns.results",
      h(
        "div.panel",
        h("div.heading", h("h2", "Gestures"), key),
        h("ul.rows", gestures.map(gesture)),
        method && h("p.hint", method),
      ),
      h("div.stack", suspectPanel(findings), advicePanel(findings)),
    ),
  ];
}

watchIn(
  "train",
  () => [
    store.findings,
    store.state.foreign,
    store.table,
    store.takes,
    store.findings.gestures?.length || store.state.training,
  ],
  () => {
    const help =
      "Record two or more gestures, a few takes of each. Training starts by itself and takes a moment.";
    const nothing =
      !store.state.training &&
      empty("Nothing to learn from yet", help, link("record", "Record a gesture", "primary"));
    fill($("#findings"), store.findings.gestures?.length ? results(store.findings) : nothing);
  },
);

watchIn(
  "train",
  () => [store.state.training, store.state.versions],
  () => {
    const { training, versions } = store.state;
    $("#training").className = training ? "busy" : "";
    $("#training").textContent = STAGES[training];
    $("#findings").classList.toggle("stale", Boolean(training));
    $("#to-try").hidden = !versions.table;
    const save = h("button.small", { onclick: () => act("save-labels") }, "Save labels");
    fill(
      $("#unsaved"),
      versions.answers &&
        banner("", "Your answers from the Label step are not trained on yet.", save),
    );
  },
);

shortcuts("train", () => ({ "ctrl+z": undo }));
