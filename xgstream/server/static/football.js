// Football's clock, and numbers in words.

export const SIDES = ["home", "away"];
export const SHOOT_OUT = 5;
export const STARTS = { 1: 0, 2: 45, 3: 90, 4: 105 };
export const ENDS = { 1: 45, 2: 90, 3: 105, 4: 120 };

export const isPlay = (event) => "team" in event;
export const isGoal = (event) => event.period !== SHOOT_OUT && (event.type === "own_goal" || !!event.goal);
export const wasPlayed = (steps) => steps.some(({ event }) => "minute" in event);
export const hasStarted = (update) => update.period > 1 || update.minute > 0;
export const inPlay = (update) => update.status === "live" && hasStarted(update);
export const isCalledOff = (update) => update.status === "postponed" || !!(update.abandoned || update.awarded);
export const hasBegun = (update) => !["scheduled", "postponed"].includes(update.status);
export const hasScore = (update) => hasBegun(update) && !lacks(update, "outcomes") && !lacks(update, "opponent");
export const hasForecast = (update) => update.status !== "finished" && !isCalledOff(update) && !update.missing;
export const lacks = ({ missing }, what) => !!missing?.includes(what);
export const isCovered = (update, side) => !lacks(update, "opponent") || update[side].shots > 0;

/** Updates stored by version 0.1 do not say, but a side with more shots than goals has listed a miss. */
export const shotsKnown = (update) =>
  update.shots_known ?? SIDES.some((side) => update[side].xg.mean > 0 && update[side].shots > update[side].goals);

export function minuteOf({ period, minute }) {
  if (period === SHOOT_OUT) return "pens";
  const counted = Math.ceil(Math.max(minute, STARTS[period] + 1));
  return counted <= ENDS[period] ? `${counted}′` : `${ENDS[period]}+${counted - ENDS[period]}′`;
}

export const hoursAway = ({ kickoff }) => (kickoff ? Math.abs(Date.parse(kickoff) - Date.now()) / 3.6e6 : 0);
export const tallyOf = ({ home, away }) => `${home}–${away}`;
export const scoreOf = (update) => `${update.home.goals}–${update.away.goals}`;
export const scoreText = (update) => (hasScore(update) ? scoreOf(update) : "v");

/** Write a kick-off in the viewer's time zone. A bare date is the same everywhere. */
export function kickoffOf({ kickoff }, date = { dateStyle: "medium" }, time = { timeStyle: "short" }) {
  const style = kickoff.includes("T") ? time : { timeZone: "UTC" };
  return new Date(kickoff).toLocaleString(undefined, { ...date, ...style });
}

function startOf(header) {
  const today = new Date(header.kickoff).toDateString() === new Date().toDateString();
  const date = today && header.kickoff.includes("T") ? {} : { day: "numeric", month: "short" };
  return kickoffOf(header, date, { hour: "numeric", minute: "2-digit" });
}

export function clockOf(update, header) {
  const kicks = update.shoot_out && tallyOf(update.shoot_out);
  if (update.abandoned) return "Abandoned";
  if (update.awarded) return "Awarded";
  if (update.status === "postponed") return "Postponed";
  if (update.status === "finished") {
    return kicks ? `${kicks} on penalties` : update.period > 2 ? "After extra time" : "Full time";
  }
  if (update.status === "stale") return hasStarted(update) ? `No news since ${minuteOf(update)}` : "No news";
  if (update.status === "scheduled") return header.kickoff ? startOf(header) : "Not started";
  if (update.period === SHOOT_OUT) return `Shoot-out ${kicks ?? "0–0"}`;
  return hasStarted(update) ? minuteOf(update) : "Kick-off";
}

/** Never round to a certainty that is not one. */
export function percent(chance) {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 1e-12) return "<1%";
  return whole === 100 && chance < 1 - 1e-12 ? ">99%" : `${whole}%`;
}

/** Write a band as its mean and its range. A range too narrow to show is left out. */
export function asChance({ mean, low = mean, high = mean }) {
  const [from, to] = [low, high].map((edge) => Math.round(100 * edge));
  return [percent(mean), from < to ? `${from}–${to}%` : ""];
}

export function asGoals({ mean, low, high }) {
  const [from, to] = [low, high].map((edge) => edge.toFixed(2));
  return [mean.toFixed(2), from === to ? "" : `${from}–${to}`];
}

export function duration(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
