// The wall: several matches at once, sized to fill the screen.

import { Chart } from "./chart.js";
import { winProbability } from "./curves.js";
import { byId, say, setText } from "./dom.js";
import { showScoreboard } from "./scoreboard.js";
import { headers, nearestInTime, reportLoader, updates, watchMatches } from "./server.js";

const MOST_CHARTS = 12; // more tiles than this are too small for one
const LINGER_MS = 300_000; // for which a match stays after it ends
const LEAST_TEXT = 12; // pixels

const asked = new URLSearchParams(location.search);
const [ids, competitions] = [asked.getAll("match"), asked.getAll("competition")];
const [wall, tiles] = [byId("wall"), new Map()];
const liveAt = new Map();

function makeTile(id, charted) {
  const node = byId("tile").content.firstElementChild.cloneNode(true);
  const chart = new Chart(node.querySelector(".plot"));
  const draw = (report) => chart.show(report && winProbability(report));
  node.querySelector("a").href = `./#${new URLSearchParams({ match: id })}`;
  return { node, charted, loader: charted ? reportLoader(id, draw) : null };
}

function show(id) {
  if (!tiles.has(id)) return;
  showScoreboard(tiles.get(id).node, updates.get(id), headers.get(id));
  setText(tiles.get(id).node.querySelector(".occasion"), headers.get(id)?.competition ?? "");
}

/** The matches named in the address, or else those in play, or else the nearest in time. */
function wanted() {
  if (ids.length) return [...new Set(ids)].filter((id) => updates.has(id));
  const competition = (id) => headers.get(id)?.competition;
  const all = nearestInTime().filter((id) => !competitions.length || competitions.includes(competition(id)));
  for (const id of all) if (updates.get(id).status === "live") liveAt.set(id, Date.now());
  const current = all.filter((id) => Date.now() - liveAt.get(id) < LINGER_MS);
  const name = (id) => `${competition(id)} ${updates.get(id).home.team}`;
  const chosen = current.length ? current : all.slice(0, MOST_CHARTS);
  return chosen.sort((one, other) => name(one).localeCompare(name(other)));
}

/** Choose the number of columns that makes the text largest. If that is too small, the wall scrolls. */
function fit() {
  const [width, height] = [29, tiles.size <= MOST_CHARTS ? 22 : 14]; // of a tile, in its own text size
  const rows = (columns) => Math.ceil(tiles.size / columns);
  const size = (columns) => Math.min(innerWidth / columns / width, innerHeight / rows(columns) / height);
  const least = Math.max(LEAST_TEXT, innerWidth / 180);
  let columns = 1;
  for (let more = 2; more * width * least <= innerWidth; more++) if (size(more) > size(columns)) columns = more;
  wall.style.setProperty("--columns", columns);
  wall.style.fontSize = `${Math.max(size(columns), least)}px`;
}

function arrange() {
  const chosen = wanted();
  const charted = chosen.length <= MOST_CHARTS;
  say(byId("message"), !chosen.length && "No matches yet. Each will appear here with its first event.");
  for (const [id, tile] of tiles) {
    if (chosen.includes(id) && tile.charted === charted) continue;
    tiles.delete(id);
    tile.node.remove();
    tile.loader?.stop();
  }
  chosen.forEach((id, at) => {
    if (!tiles.has(id)) {
      tiles.set(id, makeTile(id, charted));
      reload(id);
    }
    if (wall.children[at] !== tiles.get(id).node) wall.insertBefore(tiles.get(id).node, wall.children[at] ?? null);
  });
  fit();
}

function reload(id) {
  show(id);
  tiles.get(id).loader?.refresh();
}

addEventListener("resize", fit);
setInterval(arrange, 1000);
watchMatches({
  only: ids,
  onReload() {
    const kept = [...tiles.keys()];
    arrange();
    kept.filter((id) => tiles.has(id)).forEach(reload);
  },
  onUpdate(update) {
    show(update.match);
    tiles.get(update.match)?.loader?.advance(update);
  },
  onHeader: show,
});
