// The shot map. A shot is chosen by pointing near it, tapping near it, or with the arrow keys.

import { byId, element, nearest, onArrows, ranged, setChildren, setText, stepped, svg } from "./dom.js";
import { asGoals } from "./football.js";
import { inWords } from "./plays.js";

const CERTAIN_RADIUS = 3.6; // metres, for an xG of 1

const pitch = byId("pitch");
let shots = [];
let chosen; // by its key, which outlasts a redrawing

function choose(key) {
  chosen = key;
  for (const shot of shots) shot.circle.classList.toggle("chosen", shot.key === key);
  const hint = element("small", "", shots.length ? "Tap a shot, or use the arrow keys, for its details." : "");
  const details = element("span", "", ...(shots.find((shot) => shot.key === key)?.details() ?? [hint]));
  setChildren(byId("shot"), [details]);
}

function shotOf({ event, update }, match) {
  // The home team's half is turned round, and y runs down the screen.
  const [cx, cy] = event.team === "home" ? [105 - event.x, event.y] : [event.x, 68 - event.y];
  const r = CERTAIN_RADIUS * Math.sqrt(Math.max(update.shot.mean, 0.015));
  const [xg, range] = asGoals(update.shot);
  return {
    key: JSON.stringify([match.match, event.id ?? event]),
    circle: svg("circle", { cx, cy, r, class: `${event.team} ${event.goal ? "goal" : ""}` }),
    details() {
      const { time, words } = inWords(event, match);
      return [time, " ", words, " ", ...ranged(`${xg} xG`, range)];
    },
    cx,
    cy,
    r,
  };
}

export function showShots({ match, steps }) {
  const all = steps.filter(({ update }) => update.shot);
  shots = all.filter(({ event }) => event.located !== false && "x" in event).map((step) => shotOf(step, match));
  const smallOnTop = [...shots].sort((one, other) => other.r - one.r);
  byId("circles").replaceChildren(...smallOnTop.map(({ circle }) => circle));
  const missing = all.length - shots.length;
  setText(byId("unlocated"), missing ? `${missing} without a position not shown.` : "");
  choose(chosen);
}

function point({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(pitch.getScreenCTM().inverse());
  if (shots.length) choose(nearest(shots, ({ cx, cy }) => Math.hypot(cx - x, cy - y)).key);
}

pitch.addEventListener("pointermove", point);
pitch.addEventListener("pointerdown", point);
onArrows(pitch, (step) => {
  const at = shots.findIndex((shot) => shot.key === chosen);
  choose(stepped(shots, at, step)?.key);
});
