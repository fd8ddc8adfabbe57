// Step 6: the form that says what each gesture does. It is saved as it is typed.

import { api } from "./api.js";
import { $, button, fill, h } from "./dom.js";
import { BACKGROUND } from "./names.js";
import { act, store, watch } from "./store.js";

const DOES = {
  keys: { text: "presses keys", placeholder: "such as ctrl+z" },
  colors: { text: "shows a colour", placeholder: "such as red" },
  toggles: { text: "toggles a pin", placeholder: "GPIO" },
  ons: { text: "turns a pin on", placeholder: "GPIO" },
  offs: { text: "turns a pin off", placeholder: "GPIO" },
};
const EMPTY = { wifi: "None, if it is open", mqtt: "None" };

const form = $("#gadget");
const all = (selector, root = form) => [...root.querySelectorAll(selector)];
const typed = new Map(); // passwords, until they are written
let saving = Promise.resolve();
let unsaved = 0;

const labels = () =>
  (store.table.gestures ?? []).map(({ label }) => label).filter((label) => label !== BACKGROUND);

function read() {
  const actions = all(".action").map((row) => all("select, input", row).map(({ value }) => value));
  return { actions, fields: Object.fromEntries(new FormData(form)) };
}

function save() {
  showParts();
  unsaved += 1;
  // Of many keystrokes that wait, only the last is sent.
  saving = saving.then(() => unsaved === 1 && send()).then(() => (unsaved -= 1));
}

async function send() {
  const sent = await act("form", read());
  if (sent) store.program = await api("program").catch(() => store.program);
  return sent;
}

/** Resolves to the server's answer, or to null if it refused. */
export async function writeProgram() {
  await saving;
  if (!(await send())) return null; // what is written is what this page shows
  const answer = await act("write-program", { passwords: Object.fromEntries(typed) });
  if (!answer) return null;
  typed.clear();
  all("[data-password]").forEach((input) => (input.value = ""));
  return answer;
}

function showParts() {
  const { actions, fields } = read();
  const used = [...actions.map(([, does]) => does), fields.home && "home", fields.sleep];
  all("[data-for]").forEach((part) => (part.hidden = !used.includes(part.dataset.for)));
}

function showActions(actions) {
  const change = (changed) => {
    showActions(changed);
    save();
  };
  const option = (value, text, chosen) => h("option", { value, selected: value === chosen }, text);
  const row = ([label, does, value], at) => {
    const named = (name) => ({ "aria-label": `${name} ${at + 1}`, "data-key": `${name} ${at}` });
    const gestures = [...new Set([...labels(), label])].map((one) =>
      option(one, labels().includes(one) ? one : `${one} (gone)`, label),
    );
    const onchange = () => {
      const { actions } = read();
      const [gesture, kind] = actions[at];
      change(actions.with(at, [gesture, kind, ""])); // a key is no colour
    };
    const remove = () => change(read().actions.toSpliced(at, 1));
    return h(
      "div.action",
      h("select", named("Gesture of action"), gestures),
      h(
        "select",
        { ...named("Kind of action"), onchange },
        Object.entries(DOES).map(([kind, { text }]) => option(kind, text, does)),
      ),
      h("input", {
        ...named("Value of action"),
        value,
        list: does,
        placeholder: DOES[does].placeholder,
      }),
      button("✕", remove, { kind: "quiet.small", type: "button", ...named("Remove action") }),
    );
  };
  const none = h("p.hint", "A gesture can press keys on a computer, switch a pin or light pixels.");
  fill($("#actions"), actions.length ? actions.map(row) : none);
}

/** Takes up the saved form, unless this page has a newer one. */
function show() {
  if (!store.program || !store.choices) return;
  for (const input of all("[data-password]")) {
    const use = input.dataset.password;
    input.placeholder = store.program.saved.includes(use) ? "Saved" : EMPTY[use];
  }
  if (unsaved || (document.hasFocus() && form.contains(document.activeElement))) return;
  const { actions, fields } = store.program.form;
  for (const input of all("[name]")) {
    if (input.type === "checkbox") input.checked = Boolean(fields[input.name]);
    else input.value = fields[input.name] ?? "";
  }
  showActions(actions);
  showParts();
}

$("#add-action").addEventListener("click", () => {
  const { actions } = read();
  const free = labels().find((label) => !actions.some(([used]) => used === label));
  const [, does = "keys"] = actions.at(-1) ?? [];
  showActions([...actions, [free ?? labels()[0], does, ""]]);
  $(".action:last-child select").focus();
  save();
});
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target.dataset.password) typed.set(target.dataset.password, target.value);
  else save();
});

watch(
  () => [store.choices],
  () => {
    const { keys = [], colors = [], chips = [] } = store.choices ?? {};
    const options = (values) => values.map((value) => h("option", value));
    fill($("#keys"), options(keys));
    fill($("#colors"), options(colors));
    fill(form.elements.chip, h("option", { value: "" }, "Any chip"), options(chips));
  },
);
watch(() => [store.program, store.choices], show);
watch(
  () => [JSON.stringify(labels())],
  () => showActions(read().actions),
);
