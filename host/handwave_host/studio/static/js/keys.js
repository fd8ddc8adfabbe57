// Shortcuts, which stand back while someone types or a dialog is open.

import { $ } from "./dom.js";
import { store } from "./store.js";

const TYPING = "input:not([type=radio], [type=checkbox]), select";

/** `actions()` gives functions by key, such as "n" or "ctrl+z". Without `step`, they hold in all. */
export function shortcuts(step, actions) {
  document.addEventListener("keydown", (event) => {
    if ((step && step !== store.step) || $("dialog[open]") || event.repeat) return;
    if (event.target.matches(TYPING)) return;
    if (event.key === " " && event.target.matches("button, input, summary, .card")) return;
    const control = (event.ctrlKey || event.metaKey) && !event.altKey; // AltGr types [ and ]
    const action = actions()[(control ? "ctrl+" : "") + event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}
