// Step 6: the virtual board's pins, pixels and keys, while its program runs.

import { $, button, fill, h } from "./dom.js";
import { act, store, watchIn } from "./store.js";

const row = (name, ...parts) => [h("span", name), h("div.line", parts)];

/** An LED looks far brighter than the same numbers on a screen. */
function pixel(color) {
  const shown = color.map((part) => 255 * Math.sqrt(part / 255));
  return h("i.pixel", { title: color.join(", "), style: { background: `rgb(${shown})` } });
}

function show() {
  const { outputs } = store.state;
  $("#outputs").hidden = !outputs;
  if (!outputs) return;
  const { power, pins, pixels, keyboard, keys, printed } = outputs;
  $("#power").textContent = power;
  const typed = keys.length ? keys.map((key) => h("kbd", key)) : h("small", "Paired. No key yet");
  fill(
    $("#shown"),
    pins.map(([pin, on]) => row(`GPIO ${pin}`, h(`i.lamp.${on ? "on" : ""}`), on ? "on" : "off")),
    pixels.map(([pin, colors]) => row(`Pixels on ${pin}`, colors.map(pixel))),
    (keyboard || keys.length) && row("Keys", typed),
    row("Printed", printed.length ? h("code", printed.join("\n")) : h("small", "Nothing yet")),
  );
}

function buttons() {
  const { button: marking, unpair_button: unpair } = store.program?.form.fields ?? {};
  const held = store.state.outputs?.held ?? [];
  const pins = [marking, unpair].filter((pin) => /^\d+$/.test(pin)).map(Number);
  const hold = (pin) => {
    const down = !held.includes(pin);
    return button(`${down ? "Hold" : "Release"} GPIO ${pin}`, () => act("hold", { pin, down }), {
      key: pin,
    });
  };
  fill(
    $("#board-buttons"),
    [...new Set([...pins, ...held])].map(hold),
    button("Reset", () => act("reset")),
  );
}

watchIn("deploy", () => [store.state.outputs], show);
watchIn("deploy", () => [store.program, `${store.state.outputs?.held}`], buttons);
