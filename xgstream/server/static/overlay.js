// The overlay for broadcasts. It shows nothing until its match exists, since it may be on air.

import { byId, say } from "./dom.js";
import { showScoreboard } from "./scoreboard.js";
import { headers, updates, watchMatches } from "./server.js";

const id = new URLSearchParams(location.search).get("match");

function show() {
  byId("scoreboard").hidden = !updates.has(id);
  if (updates.has(id)) showScoreboard(byId("scoreboard"), updates.get(id), headers.get(id));
}

if (id) watchMatches({ only: [id], onReload: show, onUpdate: show, onHeader: show });
else say(byId("message"), "Name a match in the address, as in overlay?match=ID");
