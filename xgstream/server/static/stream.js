// The server's stream of updates, shared by all of a browser's windows.
//
// A browser opens at most six connections to a host, so with a stream each, six windows would stall.
// Whichever window connected last holds the stream, and relays it to the others.

const ADDRESS = new URL("stream?beat=1", location).href;
const QUIET_MS = 3500; // the server sends a beat within every two seconds
const LATE_MS = 2500; // for a beat, beyond the quickest; a slow link is then better served by starting afresh
const DRIFT_MS = 0.2; // allowed between the two clocks, each beat
const DEAD_MS = 10_000;
const RETRY_MS = 1000;

/** Follow every match for ever. `onGap` says that updates may have been missed before this moment. */
export function follow({ onGap, onUpdate, onFlowing }) {
  const channel = new BroadcastChannel(ADDRESS);
  let source = null;
  let mine = 0; // a stream is known by the time at which it was asked for
  let followed = 0;
  let warning, retry;

  function connectIn(delay) {
    clearTimeout(retry);
    retry = setTimeout(connect, delay * (1 + Math.random() / 2)); // not every window at once
  }

  function hangUp() {
    source?.close();
    source = null;
  }

  function connect() {
    hangUp();
    mine = Date.now() + Math.random();
    source = new EventSource(ADDRESS);
    for (const kind of ["open", "message", "error"]) source.addEventListener(kind, ({ data }) => share(kind, data));
    let quickest = Infinity;
    source.addEventListener("beat", ({ data: sentAt }) => {
      const journey = performance.now() - sentAt;
      quickest = Math.min(quickest + DRIFT_MS, journey);
      share(journey - quickest > LATE_MS ? "error" : "beat");
    });
    connectIn(DEAD_MS);
  }

  function share(kind, data) {
    const message = { stream: mine, kind, data };
    channel.postMessage(message);
    receive(message);
  }

  function receive({ stream, kind, data }) {
    if (stream < followed) return;
    if (kind === "error" || kind === "left") {
      if (stream === mine) hangUp();
      if (kind === "error") onFlowing(false);
      followed = 0;
      return connectIn(kind === "left" ? 100 : RETRY_MS);
    }
    if (stream > mine) hangUp();
    if (stream > followed) onGap();
    followed = stream;
    if (kind === "message") return onUpdate(JSON.parse(data));
    onFlowing(true);
    clearTimeout(warning);
    warning = setTimeout(onFlowing, QUIET_MS, false);
    connectIn(DEAD_MS);
  }

  channel.onmessage = ({ data }) => receive(data);
  addEventListener("pagehide", () => source && share("left"));
  // A browser may freeze a hidden window, so one that is in view takes the stream over.
  document.addEventListener("visibilitychange", () => document.hidden || source || connect());
  warning = setTimeout(onFlowing, QUIET_MS, false);
  connect();
}
