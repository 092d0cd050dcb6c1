// The markets of a match, and its league table as it stands.

import { byId, element, ranged, setChildren, setText } from "./dom.js";
import { SIDES, asChance, percent } from "./football.js";
import { showChances } from "./scoreboard.js";

const LINES_SHOWN = 3;

const heading = (...content) => Object.assign(element("th", "", ...content), { scope: "row" });
const cell = (...content) => element("td", "", ...content);
const simulated = (chance) => percent(Math.min(Math.max(chance, 0.001), 0.999)); // sampling proves no certainty
const signed = (number) => (number > 0 ? `+${number}` : `${number}`.replace("-", "−"));

export function showMarkets(markets, update) {
  byId("markets").hidden = !markets;
  if (!markets) return;
  const names = { home: update.home.team, none: "No goal", away: update.away.team };
  showChances(byId("next-goal"), "", names, markets.next_goal);
  const goals = update.home.goals + update.away.goals;
  const totals = markets.totals.filter(({ line }) => line > goals).slice(0, LINES_SHOWN);
  const [likeliest] = markets.correct_score ?? [];
  const rows = [
    ...totals.map(({ line, over }) => [`Over ${line} goals`, over]),
    SIDES.some((side) => !update[side].goals) && ["Both to score", markets.both_score.yes],
    likeliest && [`Likeliest score, ${likeliest.home}–${likeliest.away}`, likeliest.chance],
  ];
  const row = ([name, band]) => element("tr", "", heading(name), cell(...ranged(...asChance(band))));
  setChildren(byId("totals"), rows.filter(Boolean).map(row));
}

export function showTable(table, update) {
  byId("standings").hidden = !(table?.teams.length > 2);
  if (!table) return;
  for (const column of byId("standings").querySelectorAll(".odds")) column.hidden = !table.teams[0]?.title;
  setText(byId("table-notes"), table.notes.join(" "));
  const rows = table.teams.map((row) => {
    const side = SIDES.find((side) => update[side].team === row.team) ?? "";
    const rise = (row.position_before ?? row.position) - row.position;
    const move = rise ? element("small", rise > 0 ? "up" : "down", `${rise > 0 ? "▲" : "▼"}${Math.abs(rise)}`) : "";
    const name = heading(element("bdi", side, row.team), row.in_play ? element("small", "up", "\u00a0●") : "", " ", move);
    const figures = [row.played, signed(row.goal_difference), element("b", "", row.points)].map((it) => cell(it));
    const chances = row.title ? [row.title, row.relegation].map(({ mean }) => cell(simulated(mean))) : [];
    return element("tr", side && "involved", cell(row.position), name, ...figures, ...chances);
  });
  setChildren(byId("places"), rows);
}
