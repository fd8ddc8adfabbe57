// The frame around the steps: navigation, each step's status, and banners.

import { GONE } from "./api.js";
import "./connect.js";
import { deployed, pickedProgram } from "./deploy.js";
import { $, banner, button, counted, fill, h, number } from "./dom.js";
import "./gallery.js";
import { shortcuts } from "./keys.js";
import "./label.js";
import { TESTING, TRAINING, VIRTUAL } from "./names.js";
import "./outputs.js";
import { act, run, store, update, watch } from "./store.js";
import "./train.js";
import "./try.js";

const MOST_PROBLEMS = 3;
const PHASES = {
  off: "No board",
  checking: "Checking…",
  failed: "Needs attention",
  lost: "Board lost",
};
const STAGES = { [TRAINING]: "Training…", [TESTING]: "Testing…" };
const dismissed = new Set();
let note = ""; // about how the last recording ended. It stays until the step changes

function show() {
  const wanted = location.hash.slice(1);
  store.step = STEPS.includes(wanted) ? wanted : STEPS[0];
  for (const step of STEPS) {
    $(`#step-${step}`).hidden = step !== store.step;
    $(`nav [href="#${step}"]`).ariaCurrent = step === store.step ? "step" : null;
  }
  update();
}

const takes = () => store.takes?.takes ?? [];
const untrained = () => (store.state.table.problem ? "Needs attention" : "No table yet");

/** For each step, in their order: whether it is done, and a few words. */
const STATUSES = {
  connect() {
    const { phase, port } = store.state.board;
    if (PHASES[phase]) return { words: PHASES[phase] };
    return { done: true, words: port === VIRTUAL ? "Virtual board" : port };
  },
  record() {
    if (!takes().length) return { words: store.takes ? "No takes yet" : "Reading…" };
    return { done: true, words: counted(takes().length, "take") };
  },
  label() {
    const unlabelled = takes().reduce((sum, take) => sum + take.unlabelled, 0);
    if (unlabelled) return { words: `${number(unlabelled)} unlabelled` };
    return takes().length ? { done: true, words: "All labelled" } : { words: "Optional" };
  },
  train() {
    const { training, table } = store.state;
    const { accuracy } = store.findings;
    if (STAGES[training]) return { words: STAGES[training] };
    if (table.current) return { done: true, words: accuracy ? `${accuracy} right` : "Trained" };
    return { words: table.usable && table.foreign ? "Another table in use" : untrained() };
  },
  try() {
    if (!store.state.table.usable) return { words: untrained() };
    return { done: store.attempts.attempts.length > 0, words: "Ready to try" };
  },
  deploy() {
    const { board, table } = store.state;
    const done = deployed();
    if (done !== null) return { done, words: done ? "Deployed" : "Changed since" };
    if (board.deployment?.error) return { words: "Failed" };
    return { words: table.usable ? "Ready to deploy" : untrained() };
  },
};
const STEPS = Object.keys(STATUSES);

function showStatuses() {
  for (const step of STEPS) {
    const { done = false, words } = STATUSES[step]();
    const item = $(`nav [href="#${step}"]`);
    item.classList.toggle("done", done);
    $("small", item).title = $("small", item).textContent = words;
  }
}

function tableBanner() {
  const { table, versions } = store.state;
  const replace = () => act("replace-table", { seen: versions.table });
  const foreign =
    "gestures.hwt was not trained by this studio from these takes. It is what you try and deploy until you replace it.";
  const text = table.problem || (table.foreign && foreign);
  const title = "The old file is kept, as gestures.hwt.old";
  const cure = table.replaceable && button("Replace it with a new table", replace, { title });
  return text && banner(table.problem && "bad", text, cure);
}

/** The Record step shows this itself. */
function recordingBanner() {
  const { recording } = store.state;
  if (!recording || store.step === "record") return null;
  const text = `Recording ${recording.label || "unlabelled takes"}: ${counted(recording.takes, "take")} so far.`;
  const stop = button("Stop", () => act("stop"));
  return banner("bad", text, stop);
}

function banners() {
  const problems = [...store.state.problems, ...(store.takes?.problems ?? [])];
  const open = [note, ...problems.filter((text) => !dismissed.has(text))].filter(Boolean);
  const dismiss = () => {
    problems.forEach((text) => dismissed.add(text));
    note = "";
    banners();
  };
  const more =
    open.length > MOST_PROBLEMS ? [`And ${number(open.length - MOST_PROBLEMS)} more.`] : [];
  fill(
    $("#banners"),
    store.gone && banner("bad", GONE),
    open.length &&
      banner("", [...open.slice(0, MOST_PROBLEMS), ...more].join("\n"), button("Dismiss", dismiss)),
    recordingBanner(),
    tableBanner(),
  );
}

watch(
  () => [
    store.state.board,
    store.state.training,
    store.state.table,
    store.state.versions,
    store.takes,
    store.findings,
    store.attempts,
    store.program,
    pickedProgram(),
  ],
  showStatuses,
);

watch(
  () => [store.state.recording_note, Boolean(store.state.recording)],
  () => {
    const { recording, recording_note: told } = store.state;
    if (recording || told) note = told;
    if (told) act("note-shown");
  },
);

watch(
  () => [
    store.gone,
    store.state.problems,
    note,
    store.step !== "record" && store.state.recording?.takes,
    store.state.table,
    store.state.versions.table,
    store.takes,
  ],
  banners,
);

watch(
  () => [store.takes, store.state.folder],
  () => {
    const labels = new Set(takes().map((take) => take.label));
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
  note = "";
  show();
  scrollTo(0, 0);
  $(`#step-${store.step} h1`).focus();
});
show();
run();
