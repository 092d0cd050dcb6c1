// Talking to the server. Addresses are relative, so the page also works under a proxy's prefix.

const TIMEOUT_MS = 10_000;
const RETRY_MS = 1500;
const SILENCE_MS = 30_000;

// The id goes in the query, since a browser would rewrite a path that holds "." or "..".
const matchUrl = (id, view) => `matches/-/${view}?${new URLSearchParams({ id })}`;

async function get(url) {
  const reply = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (reply.status === 404) return null;
  if (!reply.ok) throw new Error(`${url} answered ${reply.status}`);
  return reply.json();
}

/** Resolve to the match's report, or to null if there is no such match. */
export const getReport = (id) => get(matchUrl(id, "report"));

/** Resolve to the update that came just before each of a match's first `count` corrections. */
export function getUpdatesBeforeCorrections(id, count) {
  return new Promise((resolve) => {
    const source = new EventSource(matchUrl(id, "stream"));
    const found = [];
    let previous;
    const finish = () => {
      source.close();
      resolve(found);
    };
    source.onmessage = ({ data }) => {
      const update = JSON.parse(data);
      if (update.corrected && found.push(previous) === count) finish();
      previous = update;
    };
    source.onerror = finish;
    setTimeout(finish, TIMEOUT_MS);
  });
}

/**
 * Follow every match for ever. Each connection begins with `onMatches(updates)`, so nothing
 * that was missed stays missing, and goes on with `onUpdate(update)`.
 */
export function follow({ onMatches, onUpdate, onConnection }) {
  let source, timer;

  function reconnectIn(delay, lost) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (lost) onConnection(false);
      connect();
    }, delay);
  }

  function connect() {
    source?.close();
    clearTimeout(timer);
    // A browser has six connections to a host, and hidden tabs would use them up.
    if (document.hidden) return;
    const mine = (source = new EventSource("stream"));
    let early = []; // what came while the list was on its way
    const fail = () => {
      if (mine !== source) return;
      mine.close();
      onConnection(false);
      reconnectIn(RETRY_MS * (1 + Math.random()));
    };
    reconnectIn(TIMEOUT_MS, true);
    mine.onerror = fail;
    mine.onopen = async () => {
      const updates = await get("matches").catch(() => null);
      if (!updates) return fail();
      if (mine.readyState === EventSource.CLOSED) return;
      onMatches(updates);
      early.forEach(onUpdate);
      early = null;
      onConnection(true);
      reconnectIn(SILENCE_MS);
    };
    mine.onmessage = ({ data }) => {
      if (early) return early.push(JSON.parse(data));
      onUpdate(JSON.parse(data));
      reconnectIn(SILENCE_MS); // a connection that has died may only look quiet
    };
  }

  document.addEventListener("visibilitychange", connect);
  connect();
}
