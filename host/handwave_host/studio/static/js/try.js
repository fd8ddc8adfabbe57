// Step 5: live recognition, and turning a miss into a take.

import { askLabel } from "./dialogs.js";
import { $, banner, button, counted, fill, h, noTable, number, seconds } from "./dom.js";
import { change } from "./edits.js";
import { BACKGROUND } from "./names.js";
import { drawing } from "./pictures.js";
import { prepare } from "./record.js";
import { store, watchIn } from "./store.js";

const SCALE = 3; // a meter's length, in limits
const EDGE = 3; // percent of a meter, which keeps its dot on it
const MOST_IN_ORDER = 8; // gestures; more are sorted, so that the nearest is in view
const AIM_MS = 2000; // that a pointer is taken to aim at a button, once it has stopped moving
const REASONS = {
  "too far": (nearest) => `Too far from ${nearest}, the nearest gesture.`,
  "like background": () => "It is most like everyday motion.",
  "too long": () => "It went on for longer than any one-shot gesture, and is no known rhythm.",
};

let pinned = null; // an earlier attempt that was picked from the history, or is being aimed at
let shown = null;
let newest = null;
let pointedAt = -Infinity;

const gestures = () =>
  store.table.gestures.filter(({ label, kind }) => label !== BACKGROUND && kind !== "pose");
const poses = () => store.table.gestures?.filter(({ kind }) => kind === "pose") ?? [];
const title = ({ event }) => (event ? (event.label ?? "Refused") : "No event");
const outcome = ({ event }) => (event?.label == null ? "miss" : "hit");
const thumb = ({ picture }) => h("div.picture.thumb", drawing(picture));
const keep = (attempt, label) => change("keep", { id: attempt.id, label });

function explain({ event }) {
  if (!event)
    return "The board would stay silent: this is like no gesture in its length, its strength or its rhythm.";
  if (event.label === null)
    return REASONS[event.reason]?.(event.nearest) ?? `Like ${event.nearest}, but ${event.reason}.`;
  if (event.pose) return "You entered this pose. It gives one event, however long you hold it.";
  if (!event.repeating)
    return `Distance ${number(event.distance)}, within the limit of ${number(event.limit)}.`;
  const soFar = `${counted(event.repetitions, "stroke")} in ${seconds(event.duration_ms / 1000)}`;
  return event.stopped ? `Stopped after ${soFar}.` : `Repeating: ${soFar} so far.`;
}

/** How hard an accepted gesture was done. */
function strength({ event }) {
  if (!event?.label || event.pose) return null;
  const level = h("meter", { max: 200, value: event.strength, "aria-hidden": "true" });
  return h("p.strength", level, `${event.strength} % as strong as taught`);
}

function gauge(distance, limit) {
  const measured = distance !== undefined;
  const left = `${Math.min(100 - EDGE, Math.max(EDGE, (100 * distance) / limit / SCALE))}%`;
  return [
    h("div.meter", measured && h(`i.${distance <= limit ? "within" : ""}`, { style: { left } })),
    h("small", `${measured ? `${number(distance)}, ` : ""}limit ${number(limit)}`),
  ];
}

function meter({ label, limit, distance }, attempt) {
  const open = attempt && !attempt.kept && !attempt.event?.pose;
  const onclick = () => open && keep(attempt, label);
  const about = `Keep this motion as a take of ${label}`;
  return [
    h(label === attempt?.event?.label ? "b.clip" : "span.clip", { title: label }, label),
    gauge(distance, limit),
    button("It was this", onclick, {
      key: `keep ${label}`,
      "aria-disabled": `${!open}`,
      title: about,
      "aria-label": about,
    }),
  ];
}

function meters(attempt) {
  const distances = new Map(attempt?.distances);
  const event = attempt?.event;
  // The winner's own figures, since doubts about the motion may have lowered its limit.
  const rows = gestures().map(({ label, limit }) =>
    label === event?.nearest && event.reason !== "too long"
      ? { label, limit: event.limit, distance: event.distance }
      : { label, limit, distance: distances.get(label) },
  );
  const reach = ({ distance }) => distance ?? Number.MAX_VALUE;
  if (rows.length > MOST_IN_ORDER) rows.sort((a, b) => reach(a) - reach(b));
  return h(
    "div.meters",
    rows.map((row) => meter(row, attempt)),
  );
}

/** The gauges follow the sensor, and the buttons stay, so that they can be clicked meanwhile. */
function showPoses() {
  const row = ({ label }) => [
    h("span.clip", label),
    h("div.following"),
    button("Add takes", () => prepare(label), {
      key: label,
      "aria-label": `Add takes of ${label}`,
    }),
  ];
  $("#poses").hidden = !poses().length;
  fill($("#poses"), h("h2", "Poses, as the sensor is held now"), h("div.meters", poses().map(row)));
  followPoses();
}

function followPoses() {
  const distances = new Map(Object.entries(store.state.poses));
  const places = document.querySelectorAll("#poses .following");
  poses().forEach(({ label, limit }, at) => fill(places[at], gauge(distances.get(label), limit)));
}

function otherAnswers(attempt) {
  if (attempt.event?.pose) return null;
  if (attempt.kept) return banner("good", `Kept as a take of “${attempt.kept}”.`);
  const named = async () => {
    const label = await askLabel("Keep this motion as a take");
    if (label !== null) keep(attempt, label);
  };
  return h(
    "div.line",
    button("New gesture…", named),
    button("Not a gesture", () => keep(attempt, BACKGROUND)),
  );
}

function verdict(attempt) {
  const words = attempt
    ? [h("h2", title(attempt)), h("p", explain(attempt)), strength(attempt)]
    : [
        h("h2", "Make a gesture"),
        h("p", "Its name will show here, and how near it came to each gesture."),
      ];
  return [
    h(
      `div.verdict.${attempt ? outcome(attempt) : ""}`,
      attempt && thumb(attempt),
      h("div.grow", h("small"), words),
    ),
    meters(attempt),
    h(
      "p.hint",
      "A dot is the motion's distance from that gesture, and the line is the limit. Left of it is near enough.",
    ),
    attempt && otherAnswers(attempt),
  ];
}

function past(attempt) {
  const pin = () => {
    pinned = attempt.id;
    render();
  };
  return button([thumb(attempt), h("span.clip", title(attempt))], pin, {
    kind: `quiet.${outcome(attempt)}`,
    key: attempt.id,
    "aria-pressed": `${attempt === shown}`,
  });
}

/** Putting the sensor down is motion too, and must not change what a button is about to keep. */
function isAimedAt() {
  const pointed = $("#verdict button:hover") && performance.now() < pointedAt + AIM_MS;
  return !shown?.kept && (pointed || $("#verdict").contains(document.activeElement));
}

/** A verdict fades as soon as it is no longer about the latest motion. */
function showAge() {
  const older = shown && shown.id !== newest;
  $(".verdict")?.classList.toggle("past-motion", Boolean(older || store.state.moving));
  const words = older ? "An earlier motion" : store.state.moving ? "Moving…" : "";
  $(".verdict small")?.replaceChildren(words);
}

function render() {
  const ready = Boolean(store.table.gestures);
  $("#trying").hidden = $("#to-deploy").hidden = !ready;
  fill($("#no-table"), !ready && noTable(store.state.table));
  if (!ready) return;
  const { attempts } = store.attempts;
  if (attempts[0]?.id !== newest) pinned = isAimedAt() ? shown?.id : null;
  newest = attempts[0]?.id;
  shown = pinned ? (attempts.find(({ id }) => id === pinned) ?? shown) : attempts[0];
  fill($("#verdict"), verdict(shown));
  showAge();
  $("#announce").textContent = attempts[0] ? title(attempts[0]) : "";
  $("#history").hidden = !attempts.length;
  fill(
    $("#history"),
    h("h2", "Recent motion"),
    h(
      "div.past",
      attempts.map((attempt) => past(attempt)),
    ),
  );
}

$("#verdict").addEventListener("pointermove", () => (pointedAt = performance.now()));
watchIn("try", () => [store.attempts, store.table, store.state.table], render);
watchIn("try", () => [store.table], showPoses);
watchIn("try", () => [store.state.poses], followPoses);
watchIn("try", () => [store.state.moving], showAge);
