// The list of matches. Rows are changed in place, so that they hold still under a finger.

import { byId, element, setText } from "./dom.js";
import { SIDES, clockOf } from "./football.js";

const rows = new Map();
const search = byId("search");
let selected;

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function filter(row) {
  const names = [...row.querySelectorAll("bdi")].map((name) => name.textContent).join(" ");
  row.hidden = !folded(names).includes(folded(search.value.trim()));
}

function makeRow(id) {
  const cells = SIDES.flatMap(() => [element("bdi", ""), element("b", "")]);
  const row = element("a", "row", ...cells, element("small", ""));
  row.href = `#${new URLSearchParams({ match: id })}`;
  row.ariaCurrent = id === selected ? "page" : null;
  rows.set(id, row);
  return row;
}

export function showInList(update) {
  const row = rows.get(update.match) ?? makeRow(update.match);
  const texts = [...SIDES.flatMap((side) => [update[side].team, `${update[side].goals}`]), clockOf(update)];
  texts.forEach((text, at) => setText(row.children[at], text));
  filter(row);
  const group = byId(update.status);
  if (row.parentNode !== group) group[update.status === "live" ? "append" : "prepend"](row);
}

/** Show these matches, given newest first, and no others. */
export function showList(updates) {
  const ids = new Set(updates.map((update) => update.match));
  for (const [id, row] of rows) {
    if (ids.has(id)) continue;
    row.remove();
    rows.delete(id);
  }
  const live = updates.filter((update) => update.status === "live");
  live.sort((one, other) => one.home.team.localeCompare(other.home.team)).forEach(showInList);
  updates
    .filter((update) => update.status !== "live")
    .reverse()
    .forEach(showInList);
}

export function markSelected(id) {
  if (id !== selected) rows.get(id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  rows.get(selected)?.removeAttribute("aria-current");
  rows.get(id)?.setAttribute("aria-current", "page");
  selected = id;
}

search.addEventListener("input", () => rows.forEach(filter));
