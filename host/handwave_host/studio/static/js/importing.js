// Files that are dropped or chosen, and the questions that importing them may raise.

import { api } from "./api.js";
import { ask, hideToast, toast } from "./dialogs.js";
import { $, banner, counted, h } from "./dom.js";

const OPTIONS = {
  "--rate": ["Samples a second", { type: "number", step: "any", placeholder: "such as 100" }],
  "--accel-unit": ["Accelerometer's unit", { placeholder: "g, mg, m/s2 or counts:16384" }],
  "--gyro-unit": ["Gyroscope's unit", { placeholder: "dps, rad/s or counts:131" }],
  "--axes": ["Axes to keep", { pattern: "3|6", placeholder: "3 or 6" }],
};
const MOST_NAMED = 10;

/** The options to ask for: those that are still open, and those that were answered before. */
export const toAsk = (open, claims = {}) =>
  [...new Set([...Object.keys(claims), ...open])].filter((option) => OPTIONS[option]);

export function field(option, value) {
  const [title, attributes] = OPTIONS[option];
  const input = h("input", { name: option, required: true, value, ...attributes });
  return h("label", `${title} (${option})`, input);
}

/** Asks about each file in turn, and puts the answers into `claims`. Resolves to whether any came.
 * An answer holds for other files only if the person says so. */
async function settle(refused, claims, skipped) {
  const wanted = ({ source, options }) => toAsk(options, claims.get(source));
  let open = refused.filter((file) => wanted(file).length && !skipped.has(file.source));
  let answered = false;
  while (open.length) {
    const [first] = open;
    const alike = open.filter((file) => `${wanted(file)}` === `${wanted(first)}`);
    const box = h("input", { type: "checkbox", name: "all" });
    const others = `Do the same for the other ${counted(alike.length - 1, "file")} like this`;
    const content = [
      h("p", first.message),
      wanted(first).map((option) => field(option, claims.get(first.source)?.[option])),
      alike.length > 1 && h("label.check", box, others),
    ];
    const words = { confirm: "Import", cancel: "Leave it out" };
    const answers = await ask(`One more thing about ${first.source}`, content, words);
    delete answers?.all;
    const settled = box.checked ? alike : [first];
    for (const { source } of settled) {
      if (answers) claims.set(source, answers);
      else skipped.add(source);
    }
    answered ||= Boolean(answers);
    open = open.filter((file) => !settled.includes(file));
  }
  return answered;
}

function report(added, { found, summary, refused }) {
  const reasons = refused.slice(0, MOST_NAMED).map(({ message }) => message);
  if (refused.length > MOST_NAMED) reasons.push(`And ${refused.length - MOST_NAMED} more.`);
  const content = [
    found > added && h("p", `The folder already had ${counted(found - added, "take")} of these.`),
    refused.length &&
      banner("", [`Left out ${counted(refused.length, "file")}:`, ...reasons].join("\n")),
    summary && h("pre", summary),
  ];
  const title = added ? `Imported ${counted(added, "take")}` : "Nothing was imported";
  return ask(title, content, { cancel: false });
}

/** `files` are pairs of a path and a file. The path's folders may be labels. */
async function send(files) {
  const claims = new Map();
  const skipped = new Set();
  let added = 0;
  let outcome;
  try {
    do {
      const form = new FormData();
      for (const [path, file] of files) form.append("files", file, path);
      form.append("claims", JSON.stringify(Object.fromEntries(claims)));
      toast(`Importing ${counted(files.length, "file")}…`);
      outcome = await api("import", form).finally(hideToast);
      added += outcome.added;
      if (added && location.hash !== "#label") location.hash = "record";
    } while (await settle(outcome.refused, claims, skipped));
  } catch (error) {
    return ask("The import stopped", h("p", error.message), { cancel: false });
  }
  await report(added, outcome);
}

async function filesIn(entry) {
  const call = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, reject));
  if (entry.isFile) return [[entry.fullPath, await call(entry, "file")]];
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const some = await call(reader, "readEntries"); // a folder comes a hundred entries at a time
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

export const chooseFiles = () => $("#files").click();

$("#choose-files").addEventListener("click", chooseFiles);
$("#files").addEventListener("change", ({ target }) => {
  const files = [...target.files].map((file) => [file.name, file]);
  target.value = "";
  if (files.length) send(files);
});

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop").hidden = false;
});
addEventListener("dragleave", (event) => ($("#drop").hidden ||= !event.relatedTarget));
addEventListener("drop", async (event) => {
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  if (!items.length) return;
  event.preventDefault();
  $("#drop").hidden = true;
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : [[file.name, file]];
  });
  send((await Promise.all(found)).flat());
});
