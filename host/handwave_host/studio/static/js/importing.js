// Files that are dropped or chosen, and the questions that importing them may raise.

import { api } from "./api.js";
import { ask, hideToast, toast } from "./dialogs.js";
import { $, counted, h } from "./dom.js";

const OPTIONS = {
  "--rate": ["Samples a second", { type: "number", step: "any", placeholder: "such as 100" }],
  "--accel-unit": ["Accelerometer's unit", { placeholder: "g, mg, m/s2 or counts:16384" }],
  "--gyro-unit": ["Gyroscope's unit", { placeholder: "dps, rad/s or counts:131" }],
};

function field(option, value) {
  const [title, attributes] = OPTIONS[option];
  return h(
    "label",
    `${title} (${option})`,
    h("input", { name: option, required: true, value, ...attributes }),
  );
}

/** `files` are pairs of a path and a file. The path's folders may be labels. */
async function send(files, given = {}) {
  const form = new FormData();
  for (const [path, file] of files) form.append("files", file, path);
  for (const option of Object.entries(given)) form.append(...option);
  toast(`Importing ${counted(files.length, "file")}…`);
  try {
    const [title, ...details] = (await api("import", form).finally(hideToast)).summary.split("\n");
    if (location.hash !== "#label") location.hash = "record";
    await ask(title, h("pre", details.join("\n")), { cancel: false });
  } catch (error) {
    const options = [...new Set([...Object.keys(given), ...(error.options ?? [])])];
    const content = [h("p", error.message), options.map((option) => field(option, given[option]))];
    if (!options.length) return ask("Nothing was imported", content, { cancel: false });
    const answers = await ask("One more thing about these files", content, { confirm: "Import" });
    if (answers) await send(files, answers);
  }
}

async function filesIn(entry) {
  const call = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, reject));
  if (entry.isFile) return [[entry.fullPath, await call(entry, "file")]];
  const reader = entry.createReader();
  const files = [];
  for (let some; (some = await call(reader, "readEntries")).length;) {
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
  return files;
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
