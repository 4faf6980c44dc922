// A profile's deliveries: a page from the history, then the live stream from where that page ends.
import { get, parse, withQuery } from "../common/api.js";
import { useEffect, useRef, useState } from "../vendor/preact.js";
import { folded } from "./folding.js";

const PAGE = 60;
const MOST_KEPT = 300; // of what arrives by itself; older ones can be loaded again
const DRAW_MS = 300;
const RETRY_MS = 3000;

/** Both lists are newest first. `next` is the cursor of what lies before `shown`. */
function admit({ shown, next }, arrived) {
  const overflowed = arrived.count > arrived.items.length;
  const all = overflowed ? arrived.items : [...arrived.items, ...shown];
  const kept = all.slice(0, Math.max(MOST_KEPT, shown.length));
  return { shown: kept, next: overflowed || kept.length < all.length ? kept.at(-1).id : next };
}

/** Calls back with each decision after the cursor, across lost connections. Returns a function that stops it. */
function follow(profile, after, receive, setConnected) {
  let source, timer;
  function stop() {
    source?.close();
    clearTimeout(timer);
  }
  // A browser allows few connections to one server, so a hidden tab gives its own up.
  function connect() {
    stop();
    if (document.hidden) return;
    source = new EventSource(withQuery("api/decisions/stream", { profile, after }));
    source.onopen = () => setConnected(true);
    source.onmessage = (event) => {
      after = event.lastEventId;
      receive(parse(event.data));
    };
    source.onerror = () => {
      stop();
      setConnected(false);
      timer = setTimeout(connect, RETRY_MS);
    };
  }
  connect();
  document.addEventListener("visibilitychange", connect);
  return () => {
    stop();
    document.removeEventListener("visibilitychange", connect);
  };
}

export async function pageOfDeliveries(profile, before, limit = PAGE) {
  const { items, next } = await get("api/decisions", { profile, before, limit });
  return { shown: items.filter((decision) => decision.relevant), next, newest: items[0]?.id ?? "" };
}

/** Arrivals join the list unless `isReading()`; then they wait for `showArrivals`. */
export function useDeliveries(profile, firstPage, isReading) {
  const [list, setList] = useState(firstPage);
  const [waiting, setWaiting] = useState(0);
  const [connected, setConnected] = useState(true);
  const arrived = useRef({ items: [], count: 0 });
  const latest = useRef(Promise.resolve(firstPage));

  /** Changes take turns, since each waits for its folds. `update` gives a false value to change nothing. */
  function change(update) {
    latest.current = latest.current.then(async (before) => {
      const changed = update(before);
      const after = changed ? await folded(changed) : before;
      setList(after);
      return after;
    });
    return latest.current;
  }

  async function showArrivals() {
    await change((before) => {
      const batch = arrived.current;
      arrived.current = { items: [], count: 0 };
      return batch.count && admit(before, batch);
    });
    setWaiting(0);
  }

  function receive(decision) {
    if (!decision.relevant) return;
    arrived.current.count += 1;
    if (arrived.current.items.unshift(decision) > MOST_KEPT) arrived.current.items.pop();
  }

  async function showOlder() {
    const { shown, next } = await pageOfDeliveries(profile, list.next);
    await change((before) => before.next === list.next && { shown: [...before.shown, ...shown], next });
  }

  useEffect(() => {
    const stop = follow(profile, firstPage.newest, receive, setConnected);
    const timer = setInterval(() => (isReading() ? setWaiting(arrived.current.count) : showArrivals()), DRAW_MS);
    return () => {
      stop();
      clearInterval(timer);
    };
  }, []);

  return { ...list, waiting, connected, showArrivals, showOlder };
}
