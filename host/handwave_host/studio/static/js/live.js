// The panel of live motion, which moves to whichever step is shown, and the simulated hand.

import { $, button, fill, h, link } from "./dom.js";
import { shortcuts } from "./keys.js";
import { act, store, watch } from "./store.js";
import "./traces.js";

const KINDS = {
  "one-shot": "One-shot",
  repeating: "Repeating",
  pose: "Poses",
  background: "Everyday motion",
};
const panel = $("#live");
const hand = $("#simulated-hand");
const motion = $("#motion");

function withoutSignal({ phase, problem }) {
  const connect = store.step !== "connect" && link("connect", "Connect a board");
  switch (phase) {
    case "live":
      return problem && h("p", problem);
    case "checking":
      return [problem && h("p", problem), h("p.busy", "Waiting for the board…")];
    case "deploying":
      return h("p.busy", "Deploying…");
    case "unpairing":
      return h("p.busy", "Unpairing…");
    case "lost":
      return [h("p", problem), h("p.busy", "Waiting for it to come back…")];
    case "deployed":
      return [
        h("p", "The board is running on its own, and its port is free."),
        button("Go live again", () => act("resume"), { kind: "" }),
      ];
    default:
      return [h("p", "The sensor's motion shows here once a board is connected."), connect];
  }
}

/** Lets the simulated hand follow what is being recorded, if it knows that motion or its kind. */
export function suggestMotion(label, kind) {
  const motions = store.choices?.motions[kind] ?? [];
  if (motions.includes(label)) motion.value = label;
  else if (motions.length && !motions.includes(motion.value)) motion.value = motions[0];
}

function perform() {
  if (store.state.simulated && hand.checkVisibility()) act("perform", { motion: motion.value });
}

watch(
  () => [store.step, store.state.board],
  () => {
    const place = $(`#step-${store.step} [data-live]`);
    if (place && panel.parentNode !== place) place.append(panel);
    panel.hidden = !panel.closest("section");
    const home = store.step === "deploy" ? $("#outputs") : panel;
    if (hand.parentNode !== home) home.append(hand);
    const message = withoutSignal(store.state.board);
    fill($("#no-signal"), message);
    $("#no-signal").hidden = !message;
  },
);

watch(
  () => [store.state.simulated, store.state.board.phase],
  () => {
    const { simulated, board } = store.state;
    hand.hidden = !simulated || !["live", "deployed"].includes(board.phase);
    $("label", hand).textContent = simulated?.performing
      ? `Performing ${simulated.performing}…`
      : "Simulated hand";
    $("#perform").ariaDisabled = Boolean(simulated?.performing);
  },
);

watch(
  () => [store.choices],
  () => {
    const groups = Object.entries(store.choices ? KINDS : {});
    const options = (kind) => store.choices.motions[kind].map((name) => h("option", name));
    fill(
      motion,
      groups.map(([kind, label]) => h("optgroup", { label }, options(kind))),
    );
  },
);

$("#perform").addEventListener("click", perform);
shortcuts(null, () => ({ p: perform }));
