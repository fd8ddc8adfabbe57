// The frame around the steps: navigation, each step's status, and banners.

import { GONE } from "./api.js";
import "./connect.js";
import "./deploy.js";
import { $, banner, counted, fill, h, number } from "./dom.js";
import "./gallery.js";
import { shortcuts } from "./keys.js";
import "./label.js";
import { act, run, store, update, watch } from "./store.js";
import "./train.js";
import "./try.js";

const STEPS = ["connect", "record", "label", "train", "try"];
const MOST_PROBLEMS = 3;
const PHASES = {
  off: "No board",
  checking: "Checking…",
  failed: "Needs attention",
  lost: "Board lost",
};
const STAGES = { training: "Training…", testing: "Testing…" };
const dismissed = new Set();

function show() {
  const wanted = location.hash.slice(1);
  store.step = STEPS.includes(wanted) ? wanted : STEPS[0];
  for (const step of STEPS) {
    $(`#step-${step}`).hidden = step !== store.step;
    $(`nav [href="#${step}"]`).ariaCurrent = step === store.step ? "step" : null;
  }
  update();
}

/** For each step, whether it is done, and a few words. */
function statuses() {
  const { board, training, versions } = store.state;
  const takes = store.takes?.takes ?? [];
  const unlabelled = takes.filter((take) => !take.label && !take.cut).length;
  const { accuracy } = store.findings;
  const deployed = board.deployment?.table === versions.table && !board.deployment.error;
  const pile = unlabelled
    ? `${number(unlabelled)} unlabelled`
    : takes.length
      ? "All labelled"
      : "Optional";
  return [
    [
      !PHASES[board.phase],
      PHASES[board.phase] ?? (board.port === "virtual" ? "Virtual board" : board.port),
    ],
    [takes.length, takes.length ? counted(takes.length, "take") : "No takes yet"],
    [takes.length && !unlabelled, versions.answers ? "Labels to save" : pile],
    [
      versions.table,
      STAGES[training] ??
        (accuracy ? `${accuracy} right` : versions.table ? "Trained" : "No table yet"),
    ],
    [deployed, deployed ? "Deployed" : "Not deployed"],
  ];
}

function banners() {
  const { problems, foreign, versions } = store.state;
  const open = [...problems, ...(store.takes?.problems ?? [])].filter(
    (text) => !dismissed.has(text),
  );
  const dismiss = () => (open.forEach((text) => dismissed.add(text)), banners());
  const more =
    open.length > MOST_PROBLEMS ? [`And ${number(open.length - MOST_PROBLEMS)} more.`] : [];
  const replace = () => act("replace-table", { seen: versions.table });
  fill(
    $("#banners"),
    store.gone && banner("bad", GONE),
    open.length &&
      banner(
        "",
        [...open.slice(0, MOST_PROBLEMS), ...more].join("\n"),
        h("button.small", { onclick: dismiss }, "Dismiss"),
      ),
    foreign &&
      banner(
        "",
        "gestures.hwt was made outside the studio, or from other takes. It is what you try and deploy until you replace it.",
        h("button.small", { onclick: replace }, "Replace it with the studio's table"),
      ),
  );
}

watch(
  () => [
    store.state.board,
    store.state.training,
    store.state.versions,
    store.takes,
    store.findings,
  ],
  () =>
    statuses().forEach(([done, words], at) => {
      const item = $(`nav [href="#${STEPS[at]}"]`);
      item.classList.toggle("done", Boolean(done));
      $("small", item).textContent = words;
    }),
);

watch(
  () => [
    store.gone,
    store.state.problems,
    store.state.foreign,
    store.state.versions.table,
    store.takes,
  ],
  banners,
);

watch(
  () => [store.takes, store.state.folder],
  () => {
    const labels = new Set(store.takes?.takes.map((take) => take.label));
    fill(
      $("#gestures"),
      [...labels].map((value) => value && h("option", { value })),
    );
    $("#folder").title = store.state.folder;
    $("#folder").textContent = store.state.folder.split(/[\\/]/).at(-1);
  },
);

const go = (by) => (location.hash = STEPS[STEPS.indexOf(store.step) + by] ?? store.step);
shortcuts(null, () => ({ "[": () => go(-1), "]": () => go(1) }));
addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  $(`#step-${store.step} h1`).focus();
});
show();
run();
