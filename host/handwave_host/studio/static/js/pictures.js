// Drawings of takes: the path of the hand or, where that says nothing, the sensor's traces.

import { api } from "./api.js";
import { $, h, svg } from "./dom.js";

const AXES = ["x", "y", "z"];
const PAUSE_S = 0.5;
const BRIEFEST_S = 0.8; // the eye cannot follow a quicker stroke
const BATCH = 24;

export function drawing({ path, traces, height }) {
  if (!path) {
    const lines = traces.map((points, at) => svg("polyline", { points, class: AXES[at % 3] }));
    return svg(
      "svg",
      { class: "traces", viewBox: `0 0 100 ${height}`, "aria-hidden": "true" },
      lines,
    );
  }
  const [cx, cy] = path.split(/[, ]/);
  return svg(
    "svg",
    { class: "path", viewBox: "0 0 100 100", "aria-hidden": "true" },
    svg("polyline", { points: path }),
    svg("circle", { cx, cy, r: 4 }),
  );
}

/** Draws it again and again at the pace of the hand, for as long as it is on the page. */
export function animated(picture, seconds) {
  const node = drawing(picture);
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return node;
  const show = picture.path ? pen(node, picture.path.split(" ")) : cursor(node, picture.height);
  seconds = Math.max(seconds, BRIEFEST_S);
  const began = performance.now();
  requestAnimationFrame(function frame(now) {
    const intoRound = (Math.max(0, now - began) / 1000) % (seconds + PAUSE_S);
    show(Math.min(1, intoRound / seconds));
    if (node.isConnected) requestAnimationFrame(frame);
  });
  return node;
}

function pen(node, points) {
  $("polyline", node).classList.add("ghost");
  $("circle", node).setAttribute("r", 2);
  const line = svg("polyline", {});
  $("circle", node).before(line);
  const tip = node.appendChild(svg("circle", { class: "pen", r: 2.5 }));
  return (share) => {
    const drawn = points.slice(0, 1 + Math.round(share * (points.length - 1)));
    const [x, y] = drawn.at(-1).split(",");
    line.setAttribute("points", drawn.join(" "));
    tip.setAttribute("transform", `translate(${x} ${y})`);
  };
}

function cursor(node, height) {
  const line = node.appendChild(svg("line", { y2: height }));
  return (share) => line.setAttribute("transform", `translate(${100 * share})`);
}

const known = new Map();
const waiting = new Set();
let loading = false;

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) waiting.add(target);
      else waiting.delete(target);
    }
    load();
  },
  { rootMargin: "300px" },
);

async function load() {
  if (loading || !waiting.size) return;
  loading = true;
  const nodes = [...waiting].slice(0, BATCH);
  const pictures = await api("pictures", { ids: nodes.map((node) => node.dataset.id) }).catch(
    () => ({}),
  );
  for (const node of nodes) {
    const picture = pictures[node.dataset.id];
    waiting.delete(node);
    watcher.unobserve(node);
    if (!picture) continue;
    known.set(node.dataset.id, picture);
    node.replaceChildren(drawing(picture));
  }
  loading = false;
  load();
}

/** The picture of a stored take, fetched when it scrolls into view. */
export function pictureOf(id, kind = "") {
  const node = h(`div.picture.${kind}`, { "data-id": id }, known.has(id) && drawing(known.get(id)));
  if (id && !known.has(id)) watcher.observe(node);
  return node;
}

export function mirror(on = !document.body.classList.contains("mirrored")) {
  document.body.classList.toggle("mirrored", on);
  $("#mirror").setAttribute("aria-pressed", on);
  localStorage.mirrored = on;
}

mirror(localStorage.mirrored === "true");
