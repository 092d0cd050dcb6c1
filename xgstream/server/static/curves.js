// What each chart draws, from a match's updates in playing order.

import { timeAxis } from "./axis.js";
import { SIDES, asChance, asGoals, isCalledOff, isCovered, minuteOf, scoreOf, wasPlayed } from "./football.js";

const bySide = (value) => Object.fromEntries(SIDES.map((side) => [side, value(side)]));

function curves(match, updates, bandsOf, labelled) {
  const axis = timeAxis(updates);
  const past = updates.map((update, at) => ({
    x: axis.places[at],
    when: (update.type === "end" ? "End" : minuteOf(update)) + (update.missing ? "" : `, ${scoreOf(update)}`),
    bands: bandsOf(update),
    glides: update.type === "clock" && scoreOf(update) === scoreOf(updates[at - 1]),
  }));
  // Marks come from the counts, since a feed may state a score without listing its goals.
  const marks = updates.flatMap((update, at) =>
    SIDES.flatMap((side) => {
      const rose = (count) => at && update.type !== "end" && update[side][count] > updates[at - 1][side][count];
      const place = { side, x: past[at].x, value: past[at].bands[side].mean, label: "" };
      const kind = update.type === "own_goal" ? "own_goal" : "goal";
      return [
        rose("goals") && { ...place, kind, label: labelled ? scoreOf(update) : "" },
        rose("red_cards") && { ...place, kind: "red_card" },
      ].filter(Boolean);
    }),
  );
  const covered = SIDES.filter((side) => isCovered(updates.at(-1), side));
  const lines = Object.fromEntries(covered.map((side) => [side, match[side]]));
  return { axis, lines, past, ahead: [], marks };
}

/** Each result's chance after 90 minutes or, where there must be a winner, each side's of going through. */
export function winProbability({ match, steps, interim }) {
  if (!wasPlayed(steps) || match.missing || isCalledOff(steps.at(-1).update)) return null;
  const updates = steps.flatMap(({ update }, at) => [
    update,
    ...interim.filter(({ step }) => step === at).map((forecast) => ({ ...update, ...forecast, type: "clock" })),
  ]);
  const data = curves(match, updates, (update) => update.qualify ?? update.result, true);
  const lines = { home: match.home, draw: "Draw", away: match.away };
  const levels = [0, 25, 50, 75, 100].map((level) => [level / 100, `${level}%`]);
  return { ...data, lines, levels, format: asChance, stacked: true };
}

function inGoals(data) {
  const most = Math.max(1, ...[...data.past, ...data.ahead].flatMap(({ bands }) => [bands.home.high, bands.away.high]));
  const step = most <= 2.5 ? 0.5 : Math.ceil(most / 6);
  const levels = Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => [at * step, `${at * step}`]);
  return { ...data, levels, format: asGoals };
}

export const xgRace = (match, updates) => inGoals(curves(match, updates, (update) => bySide((side) => update[side].xg)));

/** The shifted scoring curves, carried on by a report's fan. */
export function scoringProbability(match, updates, fan) {
  const data = curves(match, updates, (update) => bySide((side) => update[side].shifted));
  const ahead = fan.map(({ minute, ...bands }) => ({
    x: minute >= 90 ? data.axis.endOfPlay : data.axis.x({ period: minute > 45 ? 2 : 1, minute }),
    when: `By ${minute}′`,
    glides: true,
    bands: bySide((side) => bands[`${side}_shifted`]),
  }));
  return inGoals({ ...data, ahead: ahead.filter(({ x }) => x > data.past.at(-1).x) });
}
