// The shot map, and the list of events with their corrections.

import { byId, element, setText } from "./dom.js";
import { SHOOT_OUT, SIDES, goalsRange, isGoal, isPlay, minuteOf, scoreOf } from "./football.js";

const CERTAIN_RADIUS = 3.6; // metres, for an xG of 1
const MANNERS = {
  head: "header",
  penalty: "penalty",
  free_kick: "free kick",
  corner: "corner",
  set_piece: "set piece",
  counter: "counter",
};

let shown;

function kindOf(event) {
  if (event.type !== "shot") return event.type === "own_goal" ? "Own goal" : "Red card";
  if (event.period === SHOOT_OUT) return event.goal ? "Scored" : "Missed";
  return event.goal ? "Goal" : "Shot";
}

const detailsOf = (event) => [event.player, MANNERS[event.body], MANNERS[event.situation]].filter(Boolean);

function circle({ event, update }) {
  const svg = (tag) => document.createElementNS(byId("circles").namespaceURI, tag);
  const [made, title] = [svg("circle"), svg("title")];
  // The home team's half is turned round, and y runs down the screen.
  const [x, y] = event.team === "home" ? [105 - event.x, event.y] : [event.x, 68 - event.y];
  made.setAttribute("cx", x);
  made.setAttribute("cy", y);
  made.setAttribute("r", CERTAIN_RADIUS * Math.sqrt(Math.max(update.shot.mean, 0.01)));
  made.setAttribute("class", `${event.team} ${event.goal ? "goal" : ""}`);
  const xg = `${update.shot.mean.toFixed(2)} xG (${goalsRange(update.shot)})`;
  title.append([`${minuteOf(event)} ${update[event.team].team}`, ...detailsOf(event), xg].join(", "));
  made.append(title);
  return made;
}

function showShots(plays) {
  const shots = plays.filter(({ update }) => update.shot);
  const located = shots.filter(({ event }) => event.located !== false);
  located.sort((one, other) => other.update.shot.mean - one.update.shot.mean); // small ones on top
  byId("circles").replaceChildren(...located.map(circle));
  const missing = shots.length - located.length;
  setText(byId("unlocated"), missing ? `${missing} without a position not shown.` : "");
}

function row(className, moment, side, name, what, details, figure) {
  const team = name ? [element("bdi", side, name), " "] : [];
  const words = element("span", "", element("b", "", what), " ", ...team, element("small", "", details));
  return { moment, node: element("li", className, element("time", "", minuteOf(moment)), words, figure) };
}

function playRow({ event, update }, corrected) {
  const kicks = update.shoot_out && `${update.shoot_out.home}–${update.shoot_out.away}`;
  const score = kicks || (isGoal(event) ? scoreOf(update) : "");
  const figure = element("span", "", element("b", "", score));
  if (update.shot) figure.append(" ", element("small", "", `${update.shot.mean.toFixed(2)} xG`));
  if (corrected.has(event.id)) figure.prepend(element("mark", "", "corrected"), " ");
  const className = isGoal(event) ? "goal" : event.type;
  return row(
    className,
    event,
    event.team,
    update[event.team].team,
    kindOf(event),
    detailsOf(event).join(", "),
    figure,
  );
}

/** Say what a correction did, from the updates either side of it. */
function correctionRow(update, before = update) {
  const losing = (count) => SIDES.find((side) => update[side][count] < before[side][count]);
  const withdrawn = update.type === "retract";
  const [side, what] = [
    [losing("goals"), withdrawn ? "Goal ruled out" : "Goal taken back"],
    [losing("red_cards"), "Red card withdrawn"],
    [withdrawn && losing("shots"), "Shot withdrawn"],
  ].find(([side]) => side) ?? [
    null,
    withdrawn ? "Event withdrawn" : `${update.type.replace("_", " ")} corrected`,
  ];
  const change = scoreOf(before) === scoreOf(update) ? "" : `${scoreOf(before)} → ${scoreOf(update)}`;
  if (!side && !change && !withdrawn && update.event) return []; // the play's own row says so
  return row("correction", before, side, update[side]?.team, what, "", element("b", "", change));
}

/** `before` holds the update that came just before each of the report's corrections. */
export function showPlays({ match, steps, corrections }, before) {
  const plays = steps.filter((step) => isPlay(step.event));
  const content = JSON.stringify([match, plays, corrections, before]);
  if (content === shown) return; // a tick of the clock must not close a tooltip or lose a selection
  shown = content;

  showShots(plays);
  const corrected = new Set(corrections.map((update) => update.event).filter(Boolean));
  const rows = [
    ...plays.map((step) => playRow(step, corrected)),
    ...corrections.flatMap((update, at) => correctionRow(update, before[at])),
  ];
  rows.sort(({ moment: one }, { moment: other }) => one.period - other.period || one.minute - other.minute);
  byId("events").replaceChildren(...rows.reverse().map(({ node }) => node));
}
