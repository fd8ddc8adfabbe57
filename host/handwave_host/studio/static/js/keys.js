// Shortcuts, which stand back while someone types or a dialog is open, and a guard against doing
// a thing twice.

import { $ } from "./dom.js";
import { store } from "./store.js";

const TYPING = "input:not([type=radio], [type=checkbox])";

/** `actions()` gives functions by key, such as "n" or "ctrl+z". Without `step`, they hold in all. */
export function shortcuts(step, actions) {
  document.addEventListener("keydown", (event) => {
    if ((step && step !== store.step) || $("dialog[open]") || event.repeat) return;
    if (event.target.matches(TYPING)) return;
    if (event.key === " " && event.target.matches("button, input, select, summary, .card")) return;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey; // AltGr types [ and ]
    const held = control ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "";
    const action = actions()[held + event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

// After a click or a key, another take or question slides under the pointer or gets the focus. So
// the second click of a double click does nothing, and nor does a key that is held.
function ignore(event) {
  if (!event.target.closest?.("button:not([data-repeats]), .card")) return;
  event.preventDefault();
  event.stopPropagation();
}
for (const type of ["mousedown", "click"])
  addEventListener(type, (event) => event.detail > 1 && ignore(event), true);
addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && ignore(event),
  true,
);
