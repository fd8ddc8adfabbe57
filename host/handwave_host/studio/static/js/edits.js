// Relabelling, deleting and undoing, from whichever step.

import { askLabel, hideToast, toast } from "./dialogs.js";
import { counted, h } from "./dom.js";
import { act } from "./store.js";

export function undo() {
  hideToast();
  return act("undo");
}

const offerUndo = (text) => toast(text, { action: h("button.small", { onclick: undo }, "Undo") });
const named = (takes) => (takes.length === 1 ? takes[0].name : counted(takes.length, "take"));
const ids = (takes) => takes.map((take) => take.id);

export async function remove(takes) {
  if (takes.length && (await act("delete", { ids: ids(takes) })))
    offerUndo(`Deleted ${named(takes)}.`);
}

/** Asks for the label unless it is given. */
export async function relabel(takes, label) {
  if (!takes.length) return;
  const hint = "Leave it empty to make it unlabelled.";
  label ??= await askLabel(`Relabel ${named(takes)}`, { value: takes[0].label, hint });
  if (label !== null && (await act("relabel", { ids: ids(takes), label }))) {
    offerUndo(`Relabelled ${named(takes)}.`);
  }
}
