// One match in full, as the dashboard and a saved page both show it.

import { Chart } from "./chart.js";
import { paint } from "./colours.js";
import { scoringProbability, winProbability, xgRace } from "./curves.js";
import { byId, element, ranged, say, setChildren, setText } from "./dom.js";
import * as football from "./football.js";
import { showPlays } from "./plays.js";
import { showChances, showScoreboard } from "./scoreboard.js";
import { showShots } from "./shots.js";

const { SIDES, asChance, asGoals, lacks, shotsKnown } = football;
const charts = Object.fromEntries(["win", "race", "scoring"].map((id) => [id, new Chart(byId(id))]));

function figures(update, report) {
  const stated = (field) => report?.steps.findLast(({ event }) => event[field])?.event[field];
  const [xg, shots] = [stated("xg"), stated("shots")];
  const listed = (side) => shotsKnown(update) && football.isCovered(update, side);
  const rows = football.hasBegun(update) && {
    xG: (side) => (listed(side) ? asGoals(update[side].xg) : xg && [xg[side].toFixed(2), "from the feed"]),
    Shots: (side) => (listed(side) ? [update[side].shots] : shots && [shots[side]]),
    ...(football.hasForecast(update) &&
      update.period <= 2 && { "Scores again by 90′": (side) => asChance(update[side].scores_again) }),
  };
  return Object.entries(rows || {}).map(([name, cell]) => {
    const [home, away] = SIDES.map((side) => element("td", "", ...ranged(...(cell(side) ?? ["", "unknown"]))));
    return element("tr", "", home, Object.assign(element("th", "", name), { scope: "row" }), away);
  });
}

function notes(update, header, report) {
  const unseen = SIDES.filter((side) => !update[side].rated && !header.odds).map((side) => update[side].team);
  const counted = report?.steps.findLast(({ event }) => event.type !== "end").update;
  const listed = report?.steps.some(({ event }) => football.isPlay(event));
  return [
    football.hasForecast(update) &&
      unseen.length &&
      `The model had never seen ${unseen.join(" or ")}, so its forecast has wide bands.`,
    listed &&
      football.hasScore(update) &&
      report.steps.at(-1).event.type === "end" &&
      football.scoreOf(counted) !== football.scoreOf(report.steps.at(-1).update) &&
      `The events add up to ${football.scoreOf(counted)}; the score is the one stated.`,
    update.missing && `The source does not give the ${update.missing.join(" or the ").replace("opponent", "opponent's shots")}.`,
  ];
}

/** Show what needs only an update, so that a goal never waits for the report, which may be null. */
export function showSummary(update, header = {}, report = null) {
  document.title = `${update.home.team} ${football.scoreText(update)} ${update.away.team} · xgstream`;
  paint(byId("match"), header);
  showScoreboard(byId("scoreboard"), update, header);
  const { competition, leg, kickoff } = header;
  const occasion = [competition, leg && `Leg ${leg}`, kickoff && football.kickoffOf(header)];
  setText(byId("occasion"), occasion.filter(Boolean).join(" · "));
  setChildren(byId("figures"), figures(update, report));
  say(byId("notes"), notes(update, header, report).filter(Boolean).join(" "));
}

function showDeserved({ match, deserved }, update) {
  const known = deserved && shotsKnown(update) && update.home.shots + update.away.shots > 0 && !match.missing;
  byId("deserved").hidden = !known || football.isCalledOff(update);
  if (!known) return;
  const over = update.status === "finished";
  setText(byId("deserved").querySelector("h2"), over ? "Who deserved to win" : "Who deserves to lead");
  const names = { home: match.home, draw: over ? "Draw" : "Level", away: match.away };
  const bands = Object.fromEntries(Object.keys(names).map((part) => [part, { mean: deserved[part] }]));
  const points = `Expected points: ${deserved.home_points.toFixed(1)}–${deserved.away_points.toFixed(1)}.`;
  const caption = `If the same chances were taken again. ${over && !update.qualify ? points : ""}`;
  showChances(byId("deserved").querySelector(".chances"), caption, names, bands);
}

/** Show a report, or with null take away all that the last one showed. */
export function showReport(report) {
  for (const part of document.querySelectorAll(".reported")) part.hidden = !report;
  if (!report) return;
  const { match, steps, fan } = report;
  const updates = steps.map(({ update }) => update);
  const update = updates.at(-1);
  const played = football.wasPlayed(steps);
  const timed = played && !lacks(match, "minutes");
  const curves = {
    win: winProbability(report),
    race: timed && shotsKnown(update) && xgRace(match, updates),
    scoring: timed && shotsKnown(update) && !match.missing && scoringProbability(match, updates, fan),
  };
  for (const [id, data] of Object.entries(curves)) charts[id].show(data);
  const meanings = updates.map(({ qualify }) => (qualify ? "Who goes through." : "After 90 minutes; the gap is a draw."));
  setText(byId("win-meaning"), [...new Set(meanings)].join(" Then: ")); // a feed may not say that a tie is one
  byId("shots").hidden = !played || !shotsKnown(update);
  byId("log").hidden = !played && !report.amendments.length;
  showShots(report);
  showPlays(report);
  showDeserved(report, update);
}
