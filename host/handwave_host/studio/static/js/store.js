// The page's copy of the server's state. The server owns all of it, so tabs agree and a reload
// loses nothing.

import { api } from "./api.js";
import { toast } from "./dialogs.js";

const LIVE_MS = 80;
const IDLE_MS = 400;
const PARTS = ["choices", "takes", "findings", "table", "attempts", "program"]; // each has a version

export const store = {
  step: "",
  gone: false,
  state: null,
  ports: null,
  choices: null,
  takes: null,
  findings: { gestures: [] },
  table: {},
  program: null,
  attempts: { attempts: [] },
};

const watchers = [];
const waiting = []; // for the next poll
const fetched = {}; // the version of each part
const fetching = new Set();
let since = 0; // the count of live samples so far
let hear = () => {};
let wake = () => {};

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** Calls `render` whenever the values that `pick` lists have changed. */
export function watch(pick, render) {
  watchers.push({ pick, render, seen: null });
}

/** `watch`, but only while `step` is shown. */
export function watchIn(step, pick, render) {
  watch(
    () => (store.step === step ? pick() : []),
    () => store.step === step && render(),
  );
}

export function onSamples(listener) {
  hear = listener;
}

/** Lets the watchers look. */
export function update() {
  if (!store.state) return;
  for (const watcher of watchers) {
    const { seen } = watcher;
    const now = watcher.pick();
    if (seen?.length === now.length && now.every((value, at) => value === seen[at])) continue;
    watcher.seen = now;
    watcher.render();
  }
}

/** Does something on the server. Resolves to its answer, or to null after showing its refusal,
 * once the page has the new state. */
export async function act(path, body = {}) {
  const answer = await api(path, body).catch((error) => toast(error.message, { bad: true }));
  await sync();
  return answer ?? null;
}

/** Resolves after a poll that starts from now on. */
const sync = () =>
  new Promise((resolve) => {
    waiting.push(resolve);
    wake();
  });

async function fetchPart(part, version) {
  fetching.add(part);
  const value = await api(part).catch(() => null);
  fetching.delete(part);
  if (!value) return;
  store[part] = value;
  fetched[part] = version;
  update();
}

async function poll() {
  const { traces, ...state } = await api(`state?since=${since}`);
  since = traces.count;
  hear(traces);
  for (const [name, value] of Object.entries(state)) {
    // What has not changed keeps its identity, which is all that watchers compare.
    if (same(value, store.state?.[name])) state[name] = store.state[name];
  }
  store.state = state;
  for (const part of PARTS) {
    const version = `${state.run} ${state.versions[part]}`;
    const due = state.versions[part] !== null && version !== fetched[part];
    if (due && !fetching.has(part)) fetchPart(part, version);
  }
}

/** Polls for ever: quickly while something moves on the page, and at once after an action. */
export async function run() {
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    const served = waiting.splice(0);
    store.gone = await poll().then(
      () => false,
      () => true,
    );
    update();
    served.forEach((resolve) => resolve());
    const moves = !store.gone && (store.state.board.phase === "live" || store.state.outputs);
    const live = moves && !document.hidden;
    await Promise.race([woken, new Promise((done) => setTimeout(done, live ? LIVE_MS : IDLE_MS))]);
  }
}
