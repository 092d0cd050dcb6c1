// The list of events, with a line for each correction.

import { byId, element, setChildren } from "./dom.js";
import { SHOOT_OUT, SIDES, isGoal, isPlay, lacks, minuteOf, scoreOf, shotsKnown, tallyOf } from "./football.js";

const MANNERS = {
  head: "header",
  penalty: "penalty",
  free_kick: "free kick",
  corner: "corner",
  set_piece: "set piece",
  counter: "counter",
};

function kindOf(play) {
  if (play.type !== "shot") return play.type === "own_goal" ? "Own goal" : "Red card";
  if (play.period === SHOOT_OUT) return play.goal ? "Penalty scored" : "Penalty missed";
  return play.goal ? "Goal" : play.situation === "penalty" ? "Penalty missed" : "Shot";
}

function mannerOf(play) {
  const manners = kindOf(play).startsWith("Penalty") ? [] : [MANNERS[play.body], MANNERS[play.situation]];
  return [...manners, play.assister && `set up by ${play.assister}`].filter(Boolean).join(", ");
}

/** Put a play into words, such as "Own goal for Eastvale, by Ada Reed". */
export function inWords(play, match, what = `${kindOf(play)} for`, details = mannerOf(play)) {
  const player = play.player ? [play.type === "red_card" ? ": " : ", by ", element("bdi", "", play.player)] : [];
  const team = play.team ? [" ", element("bdi", play.team, match[play.team])] : [];
  return {
    time: element("time", "", lacks(match, "minutes") ? "" : minuteOf(play)),
    words: element("span", "", element("b", "", what), ...team, ...player, " ", element("small", "details", details)),
  };
}

const row = (className, { time, words }, ...figures) =>
  element("li", className, time, " ", words, " ", element("span", "figure", ...figures));

function playRow({ event, update }, match, withXg) {
  const score = update.shoot_out ? tallyOf(update.shoot_out) : isGoal(event) && !match.missing ? scoreOf(update) : "";
  const xg = withXg && update.shot ? `${update.shot.mean.toFixed(2)} xG` : "";
  const className = isGoal(event) ? "goal" : kindOf(event) === "Shot" ? "shot" : "incident";
  return row(className, inWords(event, match), element("b", "", score), " ", element("small", "", xg));
}

/** Tell of a change in the stated score that no listed play explains. */
function statedRow(update, before, match) {
  const scorers = SIDES.filter((side) => update[side].goals !== before[side].goals);
  const [team] = scorers;
  const goal = scorers.length === 1 && update[team].goals === before[team].goals + 1;
  const [play, what] = goal ? [{ ...update, team }, "Goal for"] : [update, "Score now"];
  return row("goal", inWords(play, match, what, "from the feed's score"), element("b", "", scoreOf(update)));
}

/** Return what a correction did to a play and how it was before, or nothing if it shows nowhere. */
function changeOf(was, now, match) {
  if (!now) return [`${kindOf(was)} ${isGoal(was) ? "ruled out" : "withdrawn"} for`, ""];
  if (!was) return [`${kindOf(now)} restored for`, ""];
  const moved = was.x !== now.x || was.y !== now.y;
  const earlier = [
    kindOf(was) !== kindOf(now) && `“${kindOf(was)}”`,
    was.team !== now.team && `for ${match[was.team]}`,
    was.player !== now.player && (was.player ? `by ${was.player}` : "unnamed"),
    minuteOf(was) !== minuteOf(now) && `at ${minuteOf(was)}`,
  ].filter(Boolean);
  const details = earlier.length ? `was ${earlier.join(" ")}` : mannerOf(now);
  if (was.team !== now.team) return [`${kindOf(now)} given to`, details];
  if (isGoal(was) !== isGoal(now)) return [`Goal ${isGoal(now) ? "awarded" : "ruled out"} for`, details];
  if (earlier.length || mannerOf(was) !== mannerOf(now)) return [`${kindOf(now)} corrected for`, details];
  return moved ? [`${kindOf(now)} moved for`, "to another place on the pitch"] : null;
}

function amendmentRow({ play, before, after, ...moment }, match) {
  const scores = tallyOf(before) === tallyOf(after) ? "" : `${tallyOf(before)} → ${tallyOf(after)}`;
  const change = play ? changeOf(play.was, play.now, match) : ["Score corrected", ""];
  const subject = play?.now ?? play?.was ?? moment;
  return change && row("correction", inWords(subject, match, ...change), element("b", "", scores));
}

/** A correction is listed when it came, but a goal ruled out goes beneath one of that minute that stands. */
function placeOf({ period, minute, play }, plays) {
  const lost = play?.was && isGoal(play.was) && !(play.now && isGoal(play.now));
  const stands = lost && plays.findLast((other) => isGoal(other) && minuteOf(other) === minuteOf(play.was));
  if (stands) return [stands.period, stands.minute, plays.indexOf(stands)];
  return [period, minute, play?.plays_before ?? plays.length];
}

export function showPlays({ match, steps, amendments }) {
  const withXg = shotsKnown(steps.at(-1).update);
  const plays = [];
  const rows = []; // each with its period, its minute and the number of plays before it
  steps.forEach(({ event, update }, at) => {
    const [before, moment] = [steps[at - 1]?.update, [update.period, update.minute]];
    if (isPlay(event)) rows.push([...moment, plays.push(event) - 0.5, playRow(steps[at], match, withXg)]);
    else if (event.type === "clock" && scoreOf(update) !== scoreOf(before)) {
      rows.push([...moment, plays.length, statedRow(update, before, match)]);
    }
  });
  for (const amendment of amendments) rows.push([...placeOf(amendment, plays), amendmentRow(amendment, match)]);
  rows.sort((one, other) => one[0] - other[0] || one[1] - other[1] || one[2] - other[2]);
  const nodes = rows.flatMap((it) => it.at(-1) || []).reverse();
  const news = nodes.find((node) => node.className !== "shot")?.cloneNode(true);
  setChildren(byId("events"), nodes);
  setChildren(byId("latest"), news ? [element("p", news.className, ...news.childNodes)] : []);
}
