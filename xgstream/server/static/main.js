// Keeps the chosen match on the page, as it now stands.

import { Chart } from "./charts.js";
import { byId, setText } from "./dom.js";
import { hasStarted } from "./football.js";
import { markSelected, showInList, showList } from "./list.js";
import { showPlays } from "./plays.js";
import { showScoreboard } from "./scoreboard.js";
import { follow, getReport, getUpdatesBeforeCorrections } from "./server.js";

const PAUSE_MS = 250; // between reports, however fast updates come
const RETRY_MS = 2000;

const charts = [new Chart(byId("scoring"), "shifted"), new Chart(byId("race"), "xg")];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const linked = () => new URLSearchParams(location.hash.slice(1)).get("match");

let selected = linked();
let outdated = false;
let refreshing = false;
let before = { id: null, updates: [] }; // what each correction changed

function say(message) {
  setText(byId("message"), message);
  byId("message").hidden = !message;
  byId("match").hidden = !!message;
}

async function show(id) {
  const report = await getReport(id);
  if (id !== selected) return;
  if (!report) return say(`There is no match “${id}” yet. It will appear here with its first event.`);
  say("");
  showScoreboard(report);
  charts.forEach((chart) => chart.show(report));
  const count = report.corrections.length;
  if (before.id !== id || before.updates.length !== count) {
    before = { id, updates: count ? await getUpdatesBeforeCorrections(id, count) : [] };
  }
  showPlays(report, before.updates);
}

async function refresh() {
  outdated = true;
  if (refreshing) return;
  refreshing = true;
  while (outdated) {
    outdated = false;
    try {
      await show(selected);
      await pause(PAUSE_MS);
    } catch (error) {
      console.warn(error);
      outdated = true;
      await pause(RETRY_MS);
    }
  }
  refreshing = false;
}

function select(id) {
  selected = id;
  markSelected(id);
  if (id) refresh();
  else say("No matches yet. Post events to /events, or try: xgstream serve --demo");
}

addEventListener("hashchange", () => select(linked() ?? selected));

follow({
  onMatches(updates) {
    showList(updates);
    const ids = updates.map((update) => update.match);
    const first = (updates.find((update) => update.status === "live" && hasStarted(update)) ?? updates[0])
      ?.match;
    select(linked() ?? (ids.includes(selected) ? selected : first));
  },
  onUpdate(update) {
    showInList(update);
    if (!selected || update.match === selected) select(update.match);
  },
  onConnection(connected) {
    setText(byId("connection"), connected ? "Connected" : "Reconnecting…");
    document.body.dataset.connection = connected ? "open" : "lost";
  },
});
