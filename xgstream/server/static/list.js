// The list of matches, by state and competition. Rows are changed in place, so that they hold still
// under a finger. The list is one stop for Tab, and the arrow keys move within it.

import { byId, element, nearest, onArrows, say, setText, stepped } from "./dom.js";
import { SIDES, clockOf, hasScore, hoursAway } from "./football.js";
import { searchFor, searchable } from "./search.js";
import { headers, updates } from "./server.js";

const NEAR_HOURS = 36;
const SECTIONS = { live: "live", scheduled: "upcoming", postponed: "upcoming", stale: "silent", finished: "finished" };

const [list, search, opener] = ["list", "search", "open-list"].map(byId);
const rows = new Map(); // by id; a row also carries its `order`, its `names` and what is `searchable`
let fit = searchFor("");
let selected, tabStop;

export const linkTo = (id) => `#${new URLSearchParams({ match: id })}`;
const found = () => [...list.querySelectorAll(".row:not([hidden])")];

function insertInOrder(parent, node) {
  return parent.insertBefore(node, [...parent.children].find((other) => other.order >= node.order) ?? null);
}

/** The rest of a season goes below every competition's matches of today. */
function groupFor(section, competition, header) {
  const when = hoursAway(header) > NEAR_HOURS && { upcoming: "later", finished: "earlier" }[section.id];
  const title = [competition || "Other matches", when].filter(Boolean).join(" · ");
  const order = `${when ? 1 : 0} ${competition ? 0 : 1} ${title}`;
  const found = [...section.children].find((other) => other.order === order);
  return found ?? insertInOrder(section, Object.assign(element("div", "group", element("h3", "", title)), { order }));
}

function makeRow(id) {
  const cells = SIDES.flatMap(() => [element("bdi", ""), element("b", "")]);
  const row = Object.assign(element("a", "row", ...cells, element("small", "")), { href: linkTo(id), tabIndex: -1 });
  if (id === selected) row.setAttribute("aria-current", "page");
  rows.set(id, row);
  return row;
}

function fill(id) {
  const [update, header, row] = [updates.get(id), headers.get(id) ?? {}, rows.get(id) ?? makeRow(id)];
  const sides = SIDES.flatMap((side) => [update[side].team, hasScore(update) ? `${update[side].goals}` : ""]);
  [...sides, clockOf(update, header)].forEach((text, at) => setText(row.children[at], text));

  const gender = header.gender === "women" && !/women/i.test(header.competition) && "Women";
  const competition = [header.country, header.competition, gender].filter(Boolean).join(" · ");
  const names = JSON.stringify([update.status, header.kickoff, update.home.team, update.away.team, competition]);
  if (names === row.names) return;
  row.names = names;
  const newestFirst = -(Date.parse(header.kickoff) || Date.now());
  row.order = update.status === "finished" ? newestFirst : `${header.kickoff ?? ""} ${update.home.team}`;
  row.searchable = searchable(update.home.team, update.away.team, competition);
  row.hidden = !fit(row.searchable);
  const group = groupFor(byId(SECTIONS[update.status]), competition, header);
  const focused = document.activeElement === row;
  row.remove();
  insertInOrder(group, row);
  group.hidden = group.parentNode.hidden = false;
  if (focused) row.focus({ preventScroll: true });
}

/** Hide empty groups, say so if nothing is found, and keep a row that Tab can reach. */
function tidy() {
  for (const part of list.querySelectorAll("section, .group")) part.hidden = !part.querySelector(".row:not([hidden])");
  const first = list.querySelector(".row:not([hidden])");
  say(byId("nothing"), !first && (search.value ? `Nothing found for “${search.value}”.` : "No matches yet."));
  if (tabStop) tabStop.tabIndex = -1;
  tabStop = [document.activeElement, rows.get(selected), first].find((row) => row?.matches(".row:not([hidden])"));
  if (tabStop) tabStop.tabIndex = 0;
}

export function showInList(id) {
  const names = rows.get(id)?.names;
  fill(id);
  if (rows.get(id).names !== names) tidy();
}

export function showList() {
  for (const [id, row] of rows) {
    if (updates.has(id)) continue;
    row.remove();
    rows.delete(id);
  }
  for (const id of updates.keys()) fill(id);
  tidy();
}

export function markSelected(id) {
  rows.get(selected)?.removeAttribute("aria-current");
  rows.get(id)?.setAttribute("aria-current", "page");
  rows.get(id)?.scrollIntoView({ block: "nearest" });
  selected = id;
  tidy();
}

/** On a narrow screen the list takes the match's place while it is open. */
function open(wanted) {
  opener.setAttribute("aria-expanded", wanted);
  document.body.classList.toggle("listing", wanted);
}

function filter() {
  fit = searchFor(search.value);
  for (const row of rows.values()) row.hidden = !fit(row.searchable);
  open(!!search.value.trim());
  tidy();
}

addEventListener("hashchange", () => open(false));
search.addEventListener("input", filter);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && search.value.trim()) nearest(found().reverse(), (row) => -fit(row.searchable))?.click();
  if (event.key === "ArrowDown") found()[0]?.focus();
  if (event.key === "ArrowDown") event.preventDefault();
});
opener.addEventListener("click", () => open(!document.body.classList.contains("listing")));
list.addEventListener("focusin", tidy);
list.addEventListener("click", ({ target }) => {
  if (!target.closest(".row")) return;
  open(false);
  if (!list.offsetParent) byId("main").focus();
});
onArrows(list, (step) => stepped(found(), found().indexOf(document.activeElement), step)?.focus());
byId("skip").addEventListener("click", () => {
  open(false);
  byId("main").focus();
});
