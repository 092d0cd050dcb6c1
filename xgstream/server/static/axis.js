// The time axis of a match: its periods end to end, each with the stoppage time that was played.

import { ENDS, SHOOT_OUT, STARTS } from "./football.js";

const ROOM = 0.75; // minutes after a period's last event, so that its step can be seen
const USUAL_STOPPAGE = { 1: 2, 2: 4 }; // room left for what is still to be played
const KICK = 1.5; // the width of a shoot-out's kick, in minutes
const TICKS = { 1: [0, 15, 30, 45], 2: [60, 75, 90], 3: [105], 4: [120] };

/** Places on the axis run from 0 to 1. `places` has one for each update. */
export function timeAxis(updates) {
  const now = updates.at(-1);
  const periods = updates.some(({ period }) => period === 3 || period === 4) ? [1, 2, 3, 4] : [1, 2];
  const ends = { ...ENDS };
  for (const { period, minute } of updates) {
    if (period in ends) ends[period] = Math.max(ends[period], minute + ROOM);
  }
  for (const period of periods.filter((period) => now.status !== "finished" && period >= now.period)) {
    const added = (period === now.period && now.added) || (USUAL_STOPPAGE[period] ?? 0);
    ends[period] = Math.max(ends[period], ENDS[period] + added);
  }

  const playedBefore = (period) =>
    periods.filter((other) => other < period).reduce((sum, other) => sum + ends[other] - STARTS[other], 0);
  const played = playedBefore(SHOOT_OUT);
  const isKick = (update) => update.period === SHOOT_OUT && update.type === "shot";
  const kicks = updates.filter(isKick).length;
  const length = played + (kicks && KICK * Math.max(kicks + 1, 11));
  const x = ({ period, minute }) => (playedBefore(period) + minute - STARTS[period]) / length;

  let taken = 0;
  const places = updates.map((update) => {
    if (update.type === "end" && !update.abandoned) return 1;
    return update.period === SHOOT_OUT ? (played + KICK * (taken += isKick(update))) / length : x(update);
  });
  const ticks = periods.flatMap((period) => TICKS[period].map((minute) => [x({ period, minute }), `${minute}`]));
  return {
    x,
    places,
    endOfPlay: played / length,
    ticks: kicks ? [...ticks.slice(0, -1), [(1 + played / length) / 2, "pens"]] : ticks,
    stoppages: periods.map((period) => [ENDS[period], ends[period]].map((minute) => x({ period, minute }))),
  };
}
