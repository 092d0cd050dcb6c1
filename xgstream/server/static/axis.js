// The time axis of a match: its periods end to end, each with the stoppage time that was played.

import { ENDS, STARTS } from "./football.js";

const ROOM = 0.75; // minutes after a period's last event, so that its step can be seen
const USUAL_STOPPAGE = { 1: 2, 2: 4 }; // room left for what is still to be played

export function timeAxis(steps) {
  const now = steps.at(-1).update;
  const extraTime = steps.some(({ update }) => update.period === 3 || update.period === 4);
  const periods = extraTime ? [1, 2, 3, 4] : [1, 2];
  const ends = { ...ENDS };
  for (const { event } of steps) {
    if (event.period in ends) ends[event.period] = Math.max(ends[event.period], event.minute + ROOM);
  }
  for (const half of [1, 2].filter((half) => now.status === "live" && half >= now.period)) {
    ends[half] = Math.max(ends[half], ENDS[half] + USUAL_STOPPAGE[half]);
  }

  /** The minutes played by a moment. A shoot-out is at the far end. */
  function x({ period, minute }) {
    const earlier = periods.filter((other) => other < period);
    const before = earlier.reduce((sum, other) => sum + ends[other] - STARTS[other], 0);
    return before + (periods.includes(period) ? minute - STARTS[period] : 0);
  }

  const last = periods.at(-1);
  const length = x({ period: last, minute: ends[last] });
  const ticks = [
    [1, 0],
    [1, 15],
    [1, 30],
    [2, 45],
    [2, 60],
    [2, 75],
    [3, 90],
    [4, 105],
    [last, ENDS[last]],
  ]
    .filter(([period]) => period <= last)
    .map(([period, minute]) => [x({ period, minute }), minute === 45 ? "HT" : `${minute}`]);
  return {
    x,
    length,
    now: now.status === "finished" && !now.abandoned ? length : x(now),
    ticks: new Map(ticks),
    stoppages: periods.map((period) => [ENDS[period], ends[period]].map((minute) => x({ period, minute }))),
  };
}
