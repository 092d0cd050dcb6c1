// The dashboard: keeps the match that the address names on the page, as it now stands.

import { byId, say, setText } from "./dom.js";
import { duration, hasForecast, inPlay, scoreOf } from "./football.js";
import { linkTo, markSelected, showInList, showList } from "./list.js";
import { showReport, showSummary } from "./match.js";
import { showMarkets, showTable } from "./outlook.js";
import { get, headers, loader, nearestInTime, reportLoader, updates, watchMatches } from "./server.js";

const LINGER_MS = 8000; // on a match that is not in play, before moving on to one that is
const SLOW_TABLE_MS = 20_000; // the rest of a season is simulated for it
const BREAK_SECONDS = 900; // for which a feed may rightly be silent at half-time
const STALE_SECONDS = Number(new URLSearchParams(location.search).get("stale")) || 180;

let shown = null; // all that belongs to the match on the page, so that none of it can outlive a change
let listed = false;

const latest = () => shown && (updates.get(shown.id) ?? shown.report?.steps.at(-1).update);
const header = () => headers.get(shown.id) ?? shown.report?.match ?? {};
const hasTable = () => latest() && header().competition && !header().knockout;
const hasMarkets = () => latest() && hasForecast(latest()) && latest().period <= 2;

function showMessage(message) {
  say(byId("message"), message);
  byId("match").hidden = !!message;
}

function showAge() {
  const seconds = shown?.heardAt && latest() && inPlay(latest()) ? (Date.now() - shown.heardAt) / 1000 : 0;
  setText(byId("age"), seconds < 10 ? "" : `last event ${duration(seconds)} ago`);
  const silence = `The feed may be stale: nothing has come from this match for ${duration(seconds)}.`;
  const lost = latest()?.status === "stale" && "The feed fell silent without ending this match.";
  const mayBeBreak = latest()?.period === 1 && latest().minute >= 45;
  say(byId("stale"), lost || (seconds >= STALE_SECONDS + (mayBeBreak ? BREAK_SECONDS : 0) && silence));
}

function summarise() {
  if (!latest()) return;
  showMessage("");
  showSummary(latest(), header(), shown.report);
  if (!hasMarkets()) showMarkets(null);
  showAge();
}

function takeReport(report) {
  if (report !== shown.report) shown.heardAt = typeof report?.age === "number" && Date.now() - 1000 * report.age;
  shown.report = report;
  if (!latest()) showMessage(`There is no match “${shown.id}” yet. It will appear here with its first event.`);
  summarise();
  showReport(report);
}

function show(id) {
  Object.values(shown?.loaders ?? {}).forEach(({ stop }) => stop());
  const view = (name, wanted, signal) => (wanted ? get(`matches/-/${name}`, [id], signal) : null);
  const loaders = {
    report: reportLoader(id, takeReport),
    markets: loader(async (signal) => showMarkets(await view("markets", hasMarkets(), signal), latest())),
    table: loader(async (signal) => showTable(await view("table", hasTable(), signal), latest()), SLOW_TABLE_MS),
  };
  shown = { id, loaders, report: null, playedAt: Date.now() };
  for (const clear of [showReport, showMarkets, showTable]) clear(null);
  showMessage("Loading…");
  markSelected(id);
  reload();
}

function reload() {
  summarise();
  Object.values(shown?.loaders ?? {}).forEach(({ refresh }) => refresh());
}

/** Show the match in the address. If the viewer named none, the page picks one and goes on picking. */
function route() {
  let id = new URLSearchParams(location.hash.slice(1)).get("match");
  if (latest() && inPlay(latest())) shown.playedAt = Date.now();
  const idle = history.state?.picking && id === shown?.id && Date.now() - shown.playedAt > LINGER_MS;
  const next = listed && (!id || idle) && ([...updates.values()].findLast(inPlay) ?? updates.get(nearestInTime()[0]));
  if (next && (!id || inPlay(next) || !latest())) {
    id = next.match;
    history.replaceState({ picking: true }, "", linkTo(id));
  }
  if (id && id !== shown?.id) show(id);
  if (!id && listed) showMessage("No matches yet. Post events to /events, or try: xgstream serve --demo");
}

function onUpdate(update, before) {
  showInList(update.match);
  if (!shown) return route();
  const changesTable = !before || scoreOf(update) !== scoreOf(before) || update.status !== before.status;
  if (changesTable && headers.get(update.match)?.competition === header().competition) shown.loaders.table.refresh();
  if (update.match !== shown.id) return;
  if (update.type === "match" && !update.corrected) return show(shown.id); // an id may be used again
  shown.heardAt = Date.now();
  summarise();
  shown.loaders.report.advance(update);
  shown.loaders.markets.refresh();
}

function onReload() {
  listed = true;
  showList();
  reload();
  route();
}

function onHeader(id) {
  showInList(id);
  if (id === shown?.id) reload();
}

addEventListener("hashchange", route);
setInterval(route, 1000);
setInterval(showAge, 1000);
setInterval(() => shown?.loaders.table.refresh(), 60_000); // its chances move with the clock
route();
watchMatches({ onReload, onUpdate, onHeader });
