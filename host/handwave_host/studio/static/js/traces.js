// The live traces of the accelerometer and the gyroscope.

import { $ } from "./dom.js";
import { onSamples } from "./store.js";

const RATE_HZ = 50;
const SHOWN = 6 * RATE_HZ;
const BEHIND = 8; // samples held back, so that the traces glide although they come in bursts
const LABEL_PX = 14;
const SENSORS = [
  { name: "Acceleration", unit: "g", first: 0, ranges: [2, 4, 8, 16] },
  { name: "Rotation", unit: "°/s", first: 3, ranges: [250, 500, 1000, 2000] },
];

const canvas = $("#live canvas");
const pen = canvas.getContext("2d");
const samples = [];
let behind = 0; // samples that have come, and are not yet shown
let drawnAt = 0;
let due = false;

/** A colour of the theme. Only a real property resolves light-dark(). */
function colour(name) {
  canvas.style.color = `var(--${name})`;
  return getComputedStyle(canvas).color;
}

const calm = matchMedia("(prefers-reduced-motion: reduce)"); // then the traces do not glide
const dark = matchMedia("(prefers-color-scheme: dark)");
let theme = null;
dark.addEventListener("change", () => (theme = null));

function drawSensor({ name, unit, first, ranges }, top, width, height) {
  const peak = Math.max(
    ...samples.flatMap((sample) => sample.slice(first, first + 3).map(Math.abs)),
  );
  const range = ranges.find((range) => peak <= range) ?? ranges.at(-1);
  const reach = (height - LABEL_PX) / 2;
  const middle = top + LABEL_PX + reach;
  pen.fillStyle = theme.rule;
  pen.fillRect(0, Math.round(middle), width, 1);
  for (const [axis, style] of [theme.x, theme.y, theme.z].entries()) {
    pen.strokeStyle = style;
    pen.beginPath();
    samples.forEach((sample, at) => {
      const age = samples.length - 1 - at - behind;
      pen.lineTo(width * (1 - age / SHOWN), middle - (sample[first + axis] / range) * reach);
    });
    pen.stroke();
  }
  pen.fillStyle = theme.muted;
  pen.fillText(`${name}, ±${range} ${unit}`, 0, top + LABEL_PX - 3);
}

function draw(now) {
  due = false;
  const { clientWidth: width, clientHeight: height } = canvas;
  const pace = (1 + behind / BEHIND) / 2; // it catches up when far behind, and slows when near
  const passed = ((now - drawnAt) / 1000) * RATE_HZ * pace;
  behind = Math.max(0, Math.min(2 * BEHIND, behind) - passed);
  drawnAt = now;
  if (!width) return;
  theme ??= Object.fromEntries(
    ["x", "y", "z", "rule", "muted"].map((name) => [name, colour(name)]),
  );
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, {
    lineWidth: 1.6,
    lineJoin: "round",
    font: `12px ${getComputedStyle(canvas).fontFamily}`,
  });
  SENSORS.forEach((sensor, at) => drawSensor(sensor, (at * height) / 2, width, height / 2));
  if (behind) redraw();
}

function redraw() {
  if (!due) requestAnimationFrame(draw);
  due = true;
}

onSamples((news) => {
  $("#lost").hidden = !news.lost;
  if (news.lost)
    $("#lost").textContent = `The board has lost ${news.lost} samples. Check for loose wires.`;
  if (!news.samples.length) return;
  samples.push(...news.samples);
  samples.splice(0, samples.length - SHOWN - 2 * BEHIND);
  if (!calm.matches) behind += news.samples.length;
  redraw();
});
