// Step 1: choosing a board, and its check-up.

import { api } from "./api.js";
import { ask } from "./dialogs.js";
import { $, banner, button, fill, h } from "./dom.js";
import { field, toAsk } from "./importing.js";
import { VIRTUAL } from "./names.js";
import { act, same, store, update, watch } from "./store.js";

const LOOK_MS = 1500;
const MARKS = { ok: "✓", note: "!", failed: "✕" };
const WIRES = [
  ["VCC", "3V3", "x"],
  ["GND", "GND", ""],
  ["SCL", "GPIO 22", "y"],
  ["SDA", "GPIO 21", "z"],
];

const BAUD = 115200;
let claims = {}; // what the person has said about the lines of the device

const pin = (name) => ($(`#${name}`).value === "" ? null : $(`#${name}`).valueAsNumber);

function connect(port) {
  if ($("#scl").reportValidity() && $("#sda").reportValidity()) {
    act("connect", { port, scl: pin("scl"), sda: pin("sda") });
  }
}

async function listen(port) {
  const value = store.state.board.baud ?? BAUD;
  const content = [
    h(
      "p",
      "The device must print a sample a line all the time, as an Arduino sketch or Edge Impulse's data forwarder does. Nothing is sent to it.",
    ),
    h(
      "label",
      "Baud rate",
      h("input", { name: "baud", type: "number", min: 1, required: true, value }),
    ),
  ];
  const answers = await ask(`Read the lines of ${port}`, content, { confirm: "Listen" });
  if (!answers) return;
  claims = {};
  act("listen", { port, baud: Number(answers.baud), claims });
}

/** Asks for what a device's lines leave open, and listens again. */
function openQuestions({ port, baud, options }) {
  const wanted = toAsk(options, claims);
  const onsubmit = (event) => {
    event.preventDefault();
    claims = Object.fromEntries(new FormData(event.target));
    act("listen", { port, baud, claims });
  };
  const fields = wanted.map((option) => field(option, claims[option]));
  return (
    wanted.length && h("form.asking", { onsubmit }, fields, h("button.primary", "Listen again"))
  );
}

function lines(board) {
  const { phase, problem, summary } = board;
  return [
    h("h2", "Its lines"),
    phase === "checking" && h("p.busy", problem || "Opening the port…"),
    phase === "failed" && [banner("bad", problem), openQuestions(board)],
    phase === "lost" && banner("", problem),
    phase === "live" && summary.map((line) => h("p", line)),
  ];
}

function row(port, name, about, preferred) {
  const { phase, port: current, baud } = store.state.board;
  const isIdle = ["off", "failed"].includes(phase);
  const isHeld = port === current && !isIdle;
  const action = (text, onclick, key, kind = "") =>
    button(text, onclick, { kind, key, "aria-label": `${text}: ${name}` });
  const text = port === current && !baud ? "Check again" : "Connect";
  const actions = isHeld
    ? action("Disconnect", () => act("disconnect"), port)
    : [
        port !== VIRTUAL && action("Read its lines", () => listen(port), `lines ${port}`),
        action(text, () => connect(port), port, preferred && isIdle ? "primary" : ""),
      ];
  return h("li", h("div.grow", h("b.name", name), h("small", about)), actions);
}

function boards() {
  const known = new Set([...(store.ports ?? []), store.state.board.port]);
  const ports = [...known].filter((port) => port && port !== VIRTUAL);
  const none = [
    h("b", "No board found"),
    h("small", "Plug one in with a USB cable that carries data."),
  ];
  const about = "Real MicroPython with a simulated sensor and hand.";
  return [
    ports.length
      ? ports.map((port) => row(port, port, "Serial port", true))
      : h("li", h("div.grow", none)),
    row(VIRTUAL, "Virtual board", about, !ports.length),
  ];
}

function checkUp() {
  const { phase, checks, problem, baud } = store.state.board;
  if (baud) return lines(store.state.board);
  if (phase === "off") {
    const wires = WIRES.map(([from, to, colour]) => [
      h("span", from),
      h(`i.${colour}`),
      h("span", to),
    ]);
    return [
      h("h2", "Four wires"),
      h("div.wiring", h("b", "MPU6050"), h("span"), h("b", "ESP32"), wires),
      h("p.hint", "Other pins work too. Lay the sensor down while it is checked."),
    ];
  }
  const rows = checks.map(({ name, status, text }) => [
    h(`span.mark.${status}`, { role: "img", "aria-label": status }, MARKS[status]),
    h("b", name),
    h("p", text),
  ]);
  return [
    h("h2", "Check-up"),
    phase === "checking" &&
      !rows.length &&
      h("p.busy", problem || "Checking MicroPython, wiring and sensor…"),
    phase === "failed" && problem && banner("bad", problem),
    h("div.checks", rows),
  ];
}

async function lookForBoards() {
  if (store.ports && (store.step !== "connect" || document.hidden)) return;
  const { ports } = await api("ports").catch(() => store);
  if (!same(ports, store.ports)) store.ports = ports;
  update();
}

watch(
  () => [store.ports, store.state.board],
  () => {
    fill($("#ports"), boards());
    fill($("#checks"), checkUp());
    const { checks, driver } = store.state.board;
    $("#driver").hidden = !driver;
    $("#driver").textContent = `The sensor is read with ${driver}, unless you name pins below.`;
    $("#pins").open ||= checks.some(({ name, status }) => name === "wiring" && status === "failed");
    $("#to-record").hidden = store.state.board.phase !== "live";
  },
);

watch(
  () => [store.state.board.scl, store.state.board.sda],
  () => ["scl", "sda"].forEach((name) => ($(`#${name}`).value = store.state.board[name] ?? "")),
);

lookForBoards();
setInterval(lookForBoards, LOOK_MS);
