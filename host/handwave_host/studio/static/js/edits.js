// Relabelling and deleting, and the undo and redo of any change, from whichever step.

import { askLabel, toast } from "./dialogs.js";
import { $, button, counted } from "./dom.js";
import { shortcuts } from "./keys.js";
import { act, store, watch } from "./store.js";

const TURNS = {
  undo: { word: "Undo", done: "Undone", back: "redo" },
  redo: { word: "Redo", done: "Redone", back: "undo" },
};
let turning = Promise.resolve();

/** Says what a step did, with a button for that very step, whatever is done meanwhile. */
function offer(step, path = "undo", text = step?.told) {
  if (step) toast(`${text}.`, { action: button(TURNS[path].word, () => turn(path, step)) });
}

/** Undoes or redoes `step`. Without one, it is the step that the page names at that moment. */
export function turn(path, step) {
  turning = turning.then(async () => {
    const { done, back } = TURNS[path];
    step ??= store.state[path];
    if (!step) toast(`There is nothing to ${path}.`);
    else if (await act(path, { step: step.id })) offer(step, back, `${done}: ${step.told}`);
  });
}

/** `act`, for a change to the takes. */
export async function change(path, body) {
  const answer = await act(path, body);
  offer(answer?.step);
  return answer;
}

const ids = (takes) => takes.map((take) => take.id);

export const remove = (takes) => takes.length && change("delete", { ids: ids(takes) });

/** Asks for the label unless it is given. */
export async function relabel(takes, label) {
  if (!takes.length) return;
  const named = takes.length === 1 ? takes[0].name : counted(takes.length, "take");
  const hint = "Leave it empty to make it unlabelled.";
  label ??= await askLabel(`Relabel ${named}`, { value: takes[0].label, hint });
  if (label !== null) change("relabel", { ids: ids(takes), label });
}

for (const [path, { word }] of Object.entries(TURNS)) {
  const node = $(`#${path}`);
  node.addEventListener("click", () => turn(path));
  watch(
    () => [store.state[path]],
    () => {
      const step = store.state[path];
      node.ariaDisabled = !step;
      node.title = $("span", node).textContent = step ? `${word}: ${step.told}` : word;
    },
  );
}

shortcuts(null, () => ({
  "ctrl+z": () => turn("undo"),
  "ctrl+shift+z": () => turn("redo"),
  "ctrl+y": () => turn("redo"),
}));
