// Toasts and modal questions.

import { $, fill, h } from "./dom.js";

const SHOWN_MS = 6000;
const BAD_SHOWN_MS = 10000;
const LINGER_MS = 1000;
let timer;

export function toast(text, { bad = false, action } = {}) {
  const node = $("#toast");
  fill(node, h("p", text), action);
  node.classList.toggle("bad", bad);
  node.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(expire, bad ? BAD_SHOWN_MS : SHOWN_MS);
}

/** It stays for as long as someone is about to use it. */
function expire() {
  if ($("#toast").matches(":hover, :focus-within")) timer = setTimeout(expire, LINGER_MS);
  else hideToast();
}

export function hideToast() {
  $("#toast").hidden = true;
}

/** Resolves to the values of the inputs in `content`, or to null if cancelled. */
export function ask(title, content, { confirm = "OK", cancel = "Cancel" } = {}) {
  const form = h(
    "form",
    { method: "dialog", autocomplete: "off" },
    h("h2", title),
    content,
    h(
      "div.line",
      h("button.primary", { value: "yes" }, confirm),
      cancel && h("button", { formnovalidate: true }, cancel),
    ),
  );
  const dialog = document.body.appendChild(h("dialog", { "aria-label": title }, form));
  dialog.showModal();
  $("input", form)?.select();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue ? Object.fromEntries(new FormData(form)) : null);
    }),
  );
}

/** Resolves to a gesture's name, or to null if cancelled. Only with a `hint` may it be empty. */
export async function askLabel(title, { value = "", confirm = "Save", hint } = {}) {
  const input = h("input", {
    name: "label",
    list: "gestures",
    maxlength: 255,
    value,
    required: !hint,
  });
  const content = [h("label", "Gesture", input), hint && h("p.hint", hint)];
  return (await ask(title, content, { confirm }))?.label ?? null;
}
