// The score, the clock and the probability bars, as the dashboard, the wall and the overlay all show them.

import { paint } from "./colours.js";
import { element, ranged, say, setChildren, setText } from "./dom.js";
import * as football from "./football.js";

const { SIDES, asChance } = football;

/** Fill a bar from `bands`, with a part for each of `names`; or hide it if there are none. */
export function showChances(node, caption, names, bands) {
  node.hidden = !bands;
  if (!bands) return;
  if (!node.firstChild) node.append(element("p", "caption"), element("div", "bar"), element("div", "labels"));
  const [title, bar, labels] = node.children;
  const parts = Object.keys(names);
  setText(title, caption);
  bar.style.gridTemplateColumns = parts.map((part) => `${(100 * bands[part].mean).toFixed(1)}fr`).join(" ");
  setChildren(bar, parts.map((part) => element("span", part)));
  const label = (part) => [element("bdi", "", names[part]), " ", ...ranged(...asChance(bands[part]))];
  setChildren(labels, parts.map((part) => element("div", part, ...label(part))));
}

/** Say what the score and the clock do not: added time, the aggregate, and who has gone through. */
function situationOf(update, { first_leg }) {
  const through = update.status === "finished" && SIDES.find((side) => update.qualify?.[side].mean === 1);
  const aggregate = first_leg && SIDES.map((side) => first_leg[side] + update[side].goals).join("–");
  const live = update.status === "live";
  return [
    live && (update.period === 3 || update.period === 4) && "Extra time",
    live && update.period === football.SHOOT_OUT && "in progress",
    live && update.added && `${update.added} min added`,
    aggregate && `${aggregate} on aggregate`,
    through && `${update[through].team} go through`,
  ];
}

function xgOf(update, side) {
  if (!football.hasBegun(update)) return "";
  const known = football.shotsKnown(update) && football.isCovered(update, side);
  return known ? `${update[side].xg.mean.toFixed(2)} xG` : "xG unknown";
}

/** A match's header may come after its first update. */
export function showScoreboard(root, update, header = {}) {
  const part = (selector) => root.querySelector(selector);
  paint(root, header);
  const words = SIDES.flatMap((side) => (update[side].team + "▮".repeat(update[side].red_cards)).split(/[ -]/));
  root.style.setProperty("--longest-word", Math.max(...words.map((word) => word.length)));
  root.dataset.status = update.status;
  setText(part(".score"), football.scoreText(update));
  setText(part(".clock"), football.clockOf(update, header));
  say(part(".situation"), situationOf(update, header).filter(Boolean).join(" · "));
  for (const side of SIDES) {
    const cards = Array.from({ length: Math.min(update[side].red_cards, 5) }, () =>
      Object.assign(element("i", "sent-off"), { role: "img", ariaLabel: "red card" }),
    );
    setChildren(part(`.team.${side}`), [element("bdi", "", update[side].team, ...cards)]);
    if (part(".xg")) setText(part(`.xg.${side}`), xgOf(update, side));
  }

  const open = football.hasForecast(update);
  const teams = { home: update.home.team, away: update.away.team };
  const results = { home: "Home win", draw: "Draw", away: "Away win" };
  showChances(part(".qualify"), "To go through", teams, open && update.qualify);
  showChances(part(".result"), "After 90 minutes", results, open && update.result);
}
