// Talking to the server. Addresses are relative, so the pages also work under a proxy's prefix.

import { byId, setText } from "./dom.js";
import { SIDES, hoursAway } from "./football.js";
import { follow } from "./stream.js";

const PAUSE_MS = 100; // between loads, however fast updates come
const SLOW_MS = 2500;
const TIMEOUT_MS = 30_000;
const RETRY_MS = 1500;
const MOST_IDS = 20; // in one address
const PAGE = 2000; // matches in the server's list

/** Each match's latest update, the most recently updated last, and the headers that have come. */
export const updates = new Map();
export const headers = new Map();

/** Return the ids by how near their kick-offs are to now, and then by the most recently updated. */
export function nearestInTime() {
  const away = (id) => hoursAway(headers.get(id) ?? {});
  return [...updates.keys()].reverse().sort((one, other) => away(one) - away(other));
}

const troubles = new Set(); // the loaders that are slow or failing, and "stream" while it is silent

function setTrouble(source, troubled) {
  troubles[troubled ? "add" : "delete"](source);
  const warning = troubles.has("stream") ? "Reconnecting…" : troubles.size && "Server slow: may be out of date";
  document.body.classList.toggle("behind", !!warning);
  setText(byId("connection"), warning || "Connected");
}

/** Resolve to the answer, or to null if there is no such thing. Ids go in the query, as a path cannot hold "..". */
export async function get(path, ids, signal, query = ids.map((id) => ["id", id])) {
  const reply = await fetch(`${path}?${new URLSearchParams(query)}`, { signal });
  if (!reply.ok && reply.status !== 404) throw new Error(`Failed to fetch ${path}: ${reply.status}`);
  return reply.ok ? reply.json() : null;
}

/** Resolve to the most recently updated matches or headers, and to any unfinished ones that those crowd out. */
async function getList(path, signal) {
  const newest = await get(path, [], signal);
  return newest.length < PAGE ? newest : [...newest, ...(await get(path, [], signal, "unfinished"))];
}

/** Keeps something up to date: on `refresh`, runs `load(signal)` until it succeeds, one run at a time. */
export function loader(load, slowMs = SLOW_MS) {
  let [attempt, outdated, stopped] = [null, false, false];
  async function refresh() {
    outdated = true;
    if (attempt) return;
    while (outdated && !stopped) {
      [attempt, outdated] = [new AbortController(), false];
      const timers = [setTimeout(setTrouble, slowMs, load, true), setTimeout(() => attempt.abort(), TIMEOUT_MS)];
      const error = await load(attempt.signal).then(() => null, (error) => !stopped && error);
      timers.forEach(clearTimeout);
      setTrouble(load, error);
      if (error) console.warn(error);
      outdated ||= !!error;
      await new Promise((resolve) => setTimeout(resolve, error ? RETRY_MS : PAUSE_MS));
    }
    attempt = null;
  }
  function stop() {
    stopped = true;
    attempt?.abort();
    setTrouble(load, false);
  }
  return { refresh, stop };
}

/** A loader of a match's report. A report is large, so `advance` adds a minute's ticks of the clock itself. */
export function reportLoader(id, onReport) {
  let report, fetched;
  const counts = (update) => `${update.period} ${SIDES.map((side) => [update[side].goals, update[side].shots])}`;
  const { refresh, stop } = loader(async (signal) => {
    report = await get("matches/-/report", [id], signal);
    fetched = report?.steps.at(-1).update;
    onReport(report);
  });
  function advance(update) {
    const since = update.minute - fetched?.minute;
    if (update.type !== "clock" || !(since > 0 && since < 1) || counts(update) !== counts(fetched)) return refresh();
    report.steps.push({ event: { type: "clock", minute: update.minute }, update });
    onReport(report);
  }
  return { refresh, stop, advance };
}

/**
 * Keep `updates` and `headers` current, for every match or `only` for some ids. `onReload()` follows
 * each full load, `onUpdate(update, before)` each update, and `onHeader(id)` each later header.
 */
export function watchMatches({ only = [], onReload, onUpdate, onHeader }) {
  const fresh = new Set(); // updated by the stream since its last gap, so never older than a full load
  const unannounced = []; // the matches whose headers are due
  const getHeaders = (ids, signal) =>
    ids.length && ids.length <= MOST_IDS ? get("headers", ids, signal) : getList("headers", signal);

  const everything = loader(async (signal) => {
    const one = (id) => get("matches/-", [id], signal);
    const asked = only.length ? Promise.all(only.map(one)) : getList("matches", signal);
    const [latest, announced] = await Promise.all([asked, getHeaders(only, signal)]);
    const kept = [...fresh].map((id) => updates.get(id));
    updates.clear();
    for (const update of [...latest.filter(Boolean).reverse(), ...kept]) updates.set(update.match, update);
    for (const header of announced) headers.set(header.match, header);
    onReload();
  });

  const newHeaders = loader(async (signal) => {
    const ids = [...unannounced];
    for (const header of ids.length ? await getHeaders(ids, signal) : []) {
      headers.set(header.match, header);
      if (updates.has(header.match)) onHeader(header.match);
    }
    unannounced.splice(0, ids.length);
  });

  follow({
    onFlowing: (flowing) => setTrouble("stream", !flowing),
    onGap() {
      fresh.clear();
      everything.refresh();
    },
    onUpdate(update) {
      const [id, before] = [update.match, updates.get(update.match)];
      if (only.length && !only.includes(id)) return;
      fresh.add(id);
      updates.delete(id);
      updates.set(id, update);
      if (update.type === "match" && !update.corrected) headers.delete(id); // an id may be used again
      if (update.type === "match" || !(before || headers.has(id))) {
        unannounced.push(id);
        newHeaders.refresh();
      }
      onUpdate(update, before);
    },
  });
}
