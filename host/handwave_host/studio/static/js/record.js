// Step 2: the recorder's controls and its cue.

import { $, counted } from "./dom.js";
import { shortcuts } from "./keys.js";
import { suggestMotion } from "./live.js";
import { BACKGROUND } from "./names.js";
import { act, store, watch } from "./store.js";

const form = $("#recorder");
const { kind, label, user, session } = form.elements;

const kinds = ({ repeating_s, hold_s } = store.choices) => ({
  "one-shot": {
    example: "Name, such as circle",
    title: "A gesture with a start and an end",
    help: "Each one becomes a take until you stop. Leave the name out to label the takes later.",
    ready: "Go",
  },
  repeating: {
    example: "Name, such as shake",
    title: "Motion that goes on, like a wave",
    help: `A take lasts ${repeating_s} s from your first move. Take a fresh grip for the next one.`,
    ready: "Start, and keep going",
    moving: "Keep going…",
  },
  pose: {
    example: "Name, such as face down",
    title: "A posture that is held",
    help: `Start in another posture. Each time you hold the pose for ${hold_s} s becomes a take.`,
    ready: "Turn it into the pose",
    taken: "Turn it away, then back",
    moving: "Hold the pose still…",
  },
  background: {
    example: "No name needed",
    title: "Everyday motion that must not fire",
    help: "Walk, type and fidget for a few minutes. It is optional, and cuts false triggers.",
    ready: "Move as usual",
  },
});

function cue() {
  const { recording, board, simulated } = store.state;
  if (!recording) return kinds()[kind.value];
  if (board.phase !== "live")
    return { title: "Waiting for the board", help: "Recording goes on when it is back." };
  const { ready, taken, moving = "Recording…" } = kinds()[recording.kind];
  const titles = { settling: "Hold still", ready: (recording.takes && taken) || ready, moving };
  const soFar = recording.takes ? `${counted(recording.takes, "take")} so far.` : "";
  const nudge = simulated && !simulated.performing ? "P moves the simulated hand." : "";
  return { title: titles[recording.phase], help: recording.note || `${soFar} ${nudge}` };
}

function render() {
  if (!store.choices) return;
  const { recording, board } = store.state;
  if (recording) kind.value = recording.kind;
  if (recording && recording.kind !== BACKGROUND) label.value = recording.label;
  $("fieldset", form).disabled = Boolean(recording);
  label.readOnly = user.readOnly = session.readOnly = Boolean(recording);
  label.disabled = kind.value === BACKGROUND; // the name is kept for the other kinds
  label.placeholder = kinds()[kind.value].example;
  $("#record").textContent = recording ? "Stop" : "Record";
  $("#record").classList.toggle("on", Boolean(recording));
  $("#record").disabled = !recording && board.phase !== "live";
  const { title, help } = cue();
  $("#cue b").textContent = title;
  $("#cue p").textContent = help;
  if (recording) $("#cue").dataset.phase = recording.phase;
  else delete $("#cue").dataset.phase;
  $("#cue progress").hidden = !["repeating", BACKGROUND].includes(recording?.kind);
  $("#cue progress").value = recording?.share ?? 0;
}

const stop = () => store.state?.recording && act("stop");

function toggle() {
  if (store.state.recording) return stop();
  suggestMotion(label.value.trim(), kind.value);
  $("#record").focus(); // out of the text field, so that the shortcuts work
  return act("record", {
    label: label.value,
    kind: kind.value,
    user: user.value,
    session: session.value,
  });
}

/** The kind that the table gives a gesture, if it has that gesture. */
export const kindOf = (name) => store.table.gestures?.find((g) => g.label === name)?.kind;

function followName() {
  const known = label.value === BACKGROUND ? label.value : kindOf(label.value);
  if (known) kind.value = known;
}

/** Makes the recorder ready for more takes of a gesture. */
export function prepare(name) {
  label.value = name;
  kind.value = "one-shot";
  followName();
  if (name === BACKGROUND) label.value = "";
  render();
  location.hash = "record";
  scrollTo(0, 0);
  $("#record").focus();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  toggle();
});
$("fieldset", form).addEventListener("change", render);
label.addEventListener("input", () => {
  if (label.value === BACKGROUND) return; // that would disable the field under the person's hands
  followName();
  render();
});
addEventListener("hashchange", ({ oldURL }) => {
  if (oldURL.endsWith("#record")) stop();
});
watch(
  () => [store.state.recording, store.state.board, store.state.simulated, store.choices],
  render,
);
shortcuts("record", () => ({ " ": toggle, escape: stop }));
