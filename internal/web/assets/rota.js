// @ts-check
// What the pages do in the browser. The server renders them all.

import { watchGraphs } from "./graph.js";
import { watchForms } from "./forms.js";
import { stayCurrent } from "./live.js";

/** Keys that follow "g", and the sidebar entries that they open. */
const places = { o: "overview", m: "messages", t: "tasks", d: "documents", p: "members", i: "insights", j: "journal" };
let afterG = false;

addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const place = afterG && Object.entries(places).find(([key]) => key === event.key)?.[1];
  afterG = event.key === "g";
  const target = document.querySelector(place ? `[data-place=${place}]` : `[data-shortcut="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  target.focus();
  target.click();
});

// The drawer closes on a choice, also on one that stays on this page.
addEventListener("click", (event) => {
  const drawer = event.target instanceof Element && event.target.closest("a")?.closest(".sidebar:popover-open");
  if (drawer instanceof HTMLElement) drawer.hidePopover();
});

// The server does not know the reader's time zone.
addEventListener("pointerover", ({ target }) => {
  if (target instanceof HTMLTimeElement) target.title = new Date(target.dateTime).toLocaleString();
});

watchForms();
watchGraphs();
stayCurrent();
