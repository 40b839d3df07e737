// @ts-check
// Keeps a page current. An event only says that something changed: the page is
// then read again, so one that was missed cannot leave it wrong.

import { patch } from "./patch.js";

const restBetweenReads = 400;
/** Presence, receipts and times change with no event. */
const readAnywayEvery = 10_000;
const reconnectAfter = 2000;

/** @type {Promise<void> | undefined} */
let reading;
let stale = false;

/** Reads the page again. Calls that come meanwhile share one more read. */
export function refresh() {
  stale = true;
  reading ??= (async () => {
    while (stale) {
      stale = false;
      await read().catch(() => showOffline(true));
      if (stale) await new Promise((resume) => setTimeout(resume, restBetweenReads));
    }
    reading = undefined;
  })();
  return reading;
}

async function read() {
  const answer = await fetch(location.href);
  if (answer.status >= 500) throw new Error(answer.statusText);
  const fresh = new DOMParser().parseFromString(await answer.text(), "text/html");
  const [before, after] = [document.getElementById("page"), fresh.getElementById("page")];
  if (!before || !after) return;
  showOffline(false);
  document.title = fresh.title;
  keepingPlace(() => patch(before, after));
}

/** @param {() => void} change */
function keepingPlace(change) {
  const root = document.documentElement;
  const following = document.querySelector("[data-follows]") && root.scrollHeight - innerHeight - scrollY < 40;
  const marks = [...document.querySelectorAll("main :is(li, article)[id]")].map((mark) => ({ mark, top: mark.getBoundingClientRect().top }));
  change();
  const kept = marks.find(({ mark, top }) => top >= 0 && top < innerHeight && mark.isConnected);
  if (following) scrollTo(0, root.scrollHeight);
  else if (kept && scrollY > 0) scrollBy(0, kept.mark.getBoundingClientRect().top - kept.top);
}

/** @param {boolean} offline */
function showOffline(offline) {
  document.getElementById("offline")?.toggleAttribute("hidden", !offline);
}

export function stayCurrent() {
  if (document.querySelector("[data-follows]") && !location.hash) scrollTo(0, document.documentElement.scrollHeight);
  const address = document.body.dataset.stream;
  /** @type {EventSource | undefined} */
  let stream;
  // A browser allows a server six connections, so a hidden tab gives up its own.
  const connect = () => {
    stream?.close();
    if (document.hidden || !address) return;
    const source = (stream = new EventSource(address));
    source.onopen = source.onmessage = refresh;
    source.onerror = () => {
      source.close();
      refresh();
      setTimeout(() => stream === source && connect(), reconnectAfter);
    };
  };
  connect();
  document.addEventListener("visibilitychange", connect);
  if (document.body.hasAttribute("data-live")) setInterval(() => document.hidden || refresh(), readAnywayEvery);
}
