// Football's clock, and numbers in words.

export const SIDES = ["home", "away"];
export const SHOOT_OUT = 5;
export const STARTS = { 1: 0, 2: 45, 3: 90, 4: 105 };
export const ENDS = { 1: 45, 2: 90, 3: 105, 4: 120 };

export const isPlay = (event) => "team" in event;
export const isGoal = (event) => event.period !== SHOOT_OUT && (event.type === "own_goal" || !!event.goal);
export const hasStarted = (update) => update.period > 1 || update.minute > 0;

export function minuteOf({ period, minute }) {
  if (period === SHOOT_OUT) return "pens";
  const counted = Math.ceil(Math.max(minute, STARTS[period] + 1));
  return counted <= ENDS[period] ? `${counted}′` : `${ENDS[period]}+${counted - ENDS[period]}′`;
}

export function clockOf(update) {
  const kicks = update.shoot_out && `${update.shoot_out.home}–${update.shoot_out.away} on penalties`;
  if (update.abandoned) return "Abandoned";
  if (update.status === "finished") return kicks || (update.period > 2 ? "After extra time" : "Full time");
  return kicks || (hasStarted(update) ? minuteOf(update) : "Not started");
}

export const scoreOf = (update) => `${update.home.goals}–${update.away.goals}`;

/** Never round to a certainty that is not one. */
export function percent(chance) {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 1e-12) return "<1%";
  return whole === 100 && chance < 1 - 1e-12 ? ">99%" : `${whole}%`;
}

export const percentRange = (band) => `${Math.round(100 * band.low)}–${Math.round(100 * band.high)}%`;
export const goalsRange = (band) => `${band.low.toFixed(2)}–${band.high.toFixed(2)}`;

export function duration(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
