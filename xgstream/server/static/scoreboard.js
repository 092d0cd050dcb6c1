// The score, the clock, the result probabilities, and how fresh they are.

import { byId, element, setText } from "./dom.js";
import * as football from "./football.js";

const { SIDES, percent, percentRange } = football;
const STALE_SECONDS = Number(new URLSearchParams(location.search).get("stale")) || 180;

let newestEvent = null; // on this page's own clock, which need not agree with the server's

const ranged = (value, range) => [element("b", "", value), " ", element("small", "", range)];
const chance = (band) => ranged(percent(band.mean), band.low < band.high ? percentRange(band) : "");

function figures(update, timed) {
  const rows = [["Shots", (team) => ranged(team.shots, "")]];
  if (timed) rows.unshift(["xG", (team) => ranged(team.xg.mean.toFixed(2), football.goalsRange(team.xg))]);
  if (update.home.red_cards || update.away.red_cards) {
    rows.push(["Red cards", (team) => ranged(team.red_cards, "")]);
  }
  if (update.status === "live" && update.period <= 2) {
    rows.push(["Scores again", (team) => chance(team.scores_again)]);
  }
  return rows.map(([name, cell]) => {
    const [home, away] = SIDES.map((side) => element("td", "", ...cell(update[side])));
    return element("tr", "", home, element("th", "", name), away);
  });
}

function notes(steps, age) {
  const { update } = steps.at(-1);
  const counted = football.scoreOf(steps.findLast((step) => step.event.type !== "end").update);
  const unseen = SIDES.filter((side) => !update[side].rated).map((side) => update[side].team);
  const who = unseen.length > 1 ? "they start" : "it starts";
  return [
    unseen.length && `The model had never seen ${unseen.join(" or ")}, so ${who} average, with a wide band.`,
    update.status === "live" && age === null && "The feed moved on without ending this match.",
    counted !== football.scoreOf(update) && `The events add up to ${counted}; the score is the one stated.`,
  ];
}

function kickoffOf({ kickoff }) {
  const style = kickoff.includes("T") ? { timeStyle: "short" } : { timeZone: "UTC" };
  return new Date(kickoff).toLocaleString(undefined, { dateStyle: "medium", ...style });
}

export function showScoreboard({ match, steps, age }) {
  const { update } = steps.at(-1);
  const score = football.scoreOf(update);
  document.title = `${match.home} ${score} ${match.away} · xgstream`;
  const texts = {
    occasion: [match.competition, match.kickoff && kickoffOf(match)].filter(Boolean).join(" · "),
    home: match.home,
    away: match.away,
    score,
    clock: football.clockOf(update),
    notes: notes(steps, age).filter(Boolean).join(" "),
  };
  for (const [id, text] of Object.entries(texts)) setText(byId(id), text);

  const outcomes = Object.entries({ home: "Home win", draw: "Draw", away: "Away win" }).map(([key, name]) => {
    byId("result-bar").querySelector(`.${key}`).style.flexGrow = 100 * update.result[key].mean;
    return element("div", key, element("span", "", name), ...chance(update.result[key]));
  });
  byId("result").replaceChildren(...outcomes);
  const timed = update.status === "live" || steps.some((step) => football.isPlay(step.event));
  byId("figures").replaceChildren(...figures(update, timed));

  const playing = update.status === "live" && football.hasStarted(update) && age !== null;
  newestEvent = playing ? Date.now() - 1000 * age : null;
  showAge();
}

function showAge() {
  const seconds = newestEvent === null ? 0 : Math.max(Date.now() - newestEvent, 0) / 1000;
  const age = football.duration(seconds);
  setText(byId("age"), seconds < 5 ? "" : `last event ${age} ago`);
  byId("stale").hidden = seconds < STALE_SECONDS;
  setText(byId("stale"), `The feed may be stale: nothing has come from this match for ${age}.`);
}

setInterval(showAge, 1000);
