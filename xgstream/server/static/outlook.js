// The markets of a match, and its league table as it stands.

import { byId, element, ranged } from "./dom.js";
import { SIDES, asChance, percent } from "./football.js";
import { showChances } from "./scoreboard.js";

const LINES_SHOWN = 3;

const heading = (...content) => Object.assign(element("th", "", ...content), { scope: "row" });
const cell = (...content) => element("td", "", ...content);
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
  byId("totals").replaceChildren(
    ...rows.filter(Boolean).map(([name, band]) => element("tr", "", heading(name), cell(...ranged(...asChance(band))))),
  );
}

export function showTable(table, update) {
  byId("standings").hidden = !(table?.teams?.length > 2);
  if (byId("standings").hidden) return;
  const rows = table.teams.map((row) => {
    const side = SIDES.find((side) => update[side].team === row.team) ?? "";
    const rise = (row.position_before ?? row.position) - row.position;
    const move = rise ? element("small", rise > 0 ? "up" : "down", `${rise > 0 ? "▲" : "▼"}${Math.abs(rise)}`) : "";
    const name = heading(element("bdi", side, row.team), row.in_play ? element("small", "up", " ●") : "", " ", move);
    const chances = [row.title, row.relegation].map((chance) => element("small", "", chance ? percent(chance) : ""));
    const figures = [row.played, signed(row.goal_difference), element("b", "", row.points), ...chances];
    return element("tr", side && "involved", cell(row.position), name, ...figures.map((figure) => cell(figure)));
  });
  byId("places").replaceChildren(...rows);
}
