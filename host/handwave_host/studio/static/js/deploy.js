// Step 6: which program goes on the board, and the button that deploys.

import { toast } from "./dialogs.js";
import { $, banner, button, counted, fill, h, link, noTable } from "./dom.js";
import { writeProgram } from "./gadget.js";
import { TRAINING } from "./names.js";
import { act, store, update, watchIn } from "./store.js";

const PROGRAMS = {
  actions: "A main.py with these actions",
  file: "The folder's main.py, as you edited it",
  board: "The program that the board has",
};
let picked = null;

/** Unless the person picks one, no program of theirs is replaced without a reason. */
function chosen() {
  const { form, edited, file } = store.program;
  if (picked && (picked !== "file" || edited)) return picked;
  if (edited && file.includes("handwave")) return "file";
  const { home, sleep, button } = form.fields;
  return form.actions.length || home || sleep || button || (file && !edited) ? "actions" : "board";
}

const source = () => ({ actions: store.program.source, file: store.program.file })[chosen()];

/** Whether the board has what Deploy would send, or null if this studio has sent it nothing. */
export function deployed() {
  const { deployment } = store.state.board;
  if (!deployment || deployment.error || !store.program) return null;
  const hasProgram = chosen() === "board" || deployment.source === source();
  return hasProgram && deployment.table === store.state.versions.table;
}

async function write() {
  const answer = await writeProgram();
  if (!answer) return false;
  toast(`Wrote main.py.${answer.kept ? ` Yours is kept as ${answer.kept}.` : ""}`);
  picked = null; // so that an edit of the new file is noticed
  return true;
}

async function deploy() {
  const program = chosen();
  if (program === "actions" && !(await write())) return;
  act("deploy", { program: program !== "board" });
}

function result({ deployment, phase, problem, baud }) {
  if (phase === "deploying") return h("p.busy", problem || "Copying, verifying and starting…");
  if (phase === "unpairing") return h("p.busy", problem || "Unpairing…");
  if (baud)
    return h("p.hint", "This device only prints samples. Deploy to an ESP32 with MicroPython.");
  if (deployment?.error) return h("pre.failure", { tabindex: 0 }, deployment.error);
  if (phase === "failed" && problem) return banner("bad", problem);
  if (!deployment) return h("p.hint", "Puts the firmware and gestures.hwt on the board, with:");
  if (!deployed()) return banner("", "The table or the program has changed since it was deployed.");
  const { copied, own_program: own, notes, port, source: sent } = deployment;
  const work = copied.length
    ? `Deployed and verified ${counted(copied.length, "file")}.`
    : "The board was up to date.";
  const kept = own ? "Its own main.py was kept." : "A starter main.py prints each gesture.";
  const command = `handwave monitor${own ? " --program" : ""} --port ${port}`;
  return [
    banner("good", `${work} ${sent === null ? kept : ""}`),
    notes.map((note) => banner("", note)),
    phase === "deployed" && h("p.hint", "Watch it with ", h("code", command)),
  ];
}

function choice([name, text]) {
  if (name === "file" && !store.program.edited) return null;
  const onchange = () => {
    picked = name;
    update();
  };
  const radio = { type: "radio", name: "program", "data-key": name, onchange };
  return h("label.check", h("input", { ...radio, checked: name === chosen() }), text);
}

/** Until then, the table is not that of the takes. */
const mustWait = () => store.state.training === TRAINING && !store.state.table.foreign;

function showDeployment() {
  const { board } = store.state;
  const { problem, edited } = store.program;
  const ready = ["live", "deployed"].includes(board.phase) && !board.baud;
  const writes = chosen() === "actions";
  const main = button(mustWait() ? "Training…" : "Deploy", deploy, {
    kind: "primary",
    key: "deploy",
    disabled: !ready || mustWait(),
  });
  const more = [
    ["off", "failed"].includes(board.phase) && link("connect", "Connect a board", "small"),
    board.phase === "deployed" && button("Go live again", () => act("resume")),
    ready && source()?.includes("Keyboard") && button("Unpair", () => act("unpair")),
  ].filter(Boolean);
  fill(
    $("#deployment"),
    h("div.heading", h("h2", "On the board"), main),
    h(
      "div.stack",
      { role: "status" },
      result(board),
      board.unpaired && banner("good", board.unpaired),
    ),
    h(
      "div.choices",
      { role: "radiogroup", "aria-label": "Program" },
      Object.entries(PROGRAMS).map(choice),
    ),
    writes && edited && h("p.hint", "The folder's main.py will be kept as main.py.old."),
    writes && problem && banner("", problem),
    more.length && h("div.line", more),
  );
}

function showSource() {
  const isWritten = store.program.file === source();
  const writing = chosen() === "actions" && [
    h("small.grow", isWritten ? "Saved in the folder" : "Not written yet"),
    button("Write main.py", write, { disabled: mustWait() }),
  ];
  $("#source").hidden = !source();
  fill(
    $("#source"),
    h("div.heading", h("h2", "main.py"), writing),
    h("pre", { tabindex: 0 }, source()),
  );
}

function render() {
  const { table } = store.state;
  // A form that showed before it was filled would be saved empty at the first key.
  $("#deploying").hidden = !(
    table.usable &&
    store.table.gestures &&
    store.program &&
    store.choices
  );
  fill($("#nothing-to-deploy"), !table.usable && noTable(table));
  if (!store.program) return;
  showDeployment();
  showSource();
}

export const pickedProgram = () => picked;

// Whoever changes an action means it to be deployed.
$("#gadget").addEventListener("input", () => (picked = "actions"));
watchIn(
  "deploy",
  () => [
    store.program,
    store.table,
    store.choices,
    store.state.board,
    store.state.training,
    store.state.table,
    store.state.versions.table,
    picked,
  ],
  render,
);
