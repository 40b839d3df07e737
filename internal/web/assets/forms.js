// @ts-check
// Sends forms without leaving the page, so that a refusal keeps what was typed.

import { refresh } from "./live.js";
import { controlsOf, edited } from "./patch.js";

/**
 * A form keeps its key until it is edited or goes through, so that sending it
 * again after a lost answer has one effect.
 * @type {WeakMap<HTMLFormElement, string>}
 */
const keys = new WeakMap();

export function watchForms() {
  addEventListener("click", ({ target }) => {
    if (!(target instanceof Element)) return;
    target.closest("[data-opens]")?.parentElement?.querySelector("dialog")?.showModal();
    const cancelled = target.closest("[data-cancels]")?.closest("form");
    if (cancelled) {
      putAway(cancelled);
      refresh();
    }
    const copy = target.closest("[data-copies]");
    if (copy) navigator.clipboard?.writeText(copy.getAttribute("data-copies") ?? "").then(() => toast("Copied"));
  });
  addEventListener("input", ({ target }) => {
    const form = target instanceof Element && target.closest("form");
    if (!form) return;
    keys.delete(form);
    target.removeAttribute("aria-invalid");
    showFiles(form);
  });
  // A filter applies as soon as it is chosen.
  addEventListener("change", ({ target }) => {
    if (target instanceof Element) /** @type {HTMLFormElement | null} */ (target.closest("form.filters"))?.requestSubmit();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target instanceof HTMLTextAreaElement) event.target.form?.requestSubmit();
  });
  addEventListener("submit", (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.hasAttribute("data-operation")) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    send(form).finally(() => (form.ariaBusy = null));
  });
}

/** @param {HTMLFormElement} form */
function showFiles(form) {
  const files = /** @type {HTMLInputElement | null} */ (form.querySelector("[type=file]"))?.files ?? [];
  form.querySelector("[data-files]")?.replaceChildren(files.length ? `${files.length} attached` : "Attach");
}

/** @param {HTMLFormElement} form */
function putAway(form) {
  keys.delete(form);
  form.reset();
  showFiles(form);
  form.querySelector("[data-problem]")?.replaceChildren();
  form.closest("dialog")?.close();
}

/** @param {HTMLFormElement} form */
async function send(form) {
  const partial = form.querySelector("[name=_partial]");
  const body = new FormData(form);
  for (const control of controlsOf(form)) {
    if (partial && control.type !== "hidden" && !edited(control)) body.delete(control.name);
  }
  const key = keys.get(form) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  keys.set(form, key);

  let answer, html;
  try {
    answer = await fetch(form.getAttribute("action") ?? "", { method: "POST", body, headers: { "Rota-Inline": "1", "Idempotency-Key": key } });
    html = await answer.text();
  } catch {
    return refuse(form, "");
  }
  if (!answer.ok) return refuse(form, answer.headers.get("Content-Type")?.startsWith("text/html") ? html : "");

  putAway(form);
  const next = answer.headers.get("Location");
  if (next && new URL(next, location.href).pathname !== location.pathname) return location.assign(next);
  if (html) reveal(html);
  if (form.dataset.done) toast(form.dataset.done);
  await refresh();
  if (form.closest(".dock")) scrollTo(0, document.documentElement.scrollHeight);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} html the server's account, or "" if it gave none
 */
function refuse(form, html) {
  const holder = document.createElement("div");
  holder.innerHTML = html || (document.getElementById("unreachable")?.innerHTML ?? "");
  const place = form.querySelector("[data-problem]");
  if (!place) return toast(holder.textContent ?? "", 8000);
  const field = holder.querySelector("[data-field]")?.getAttribute("data-field")?.split("[")[0];
  place.replaceChildren(...holder.childNodes);
  const control = controlsOf(form).find(({ name }) => name === field);
  control?.setAttribute("aria-invalid", "true");
  control?.focus();
}

/**
 * Shows a secret, and leaves nothing of it once it has been dismissed.
 * @param {string} html
 */
function reveal(html) {
  document.body.insertAdjacentHTML("beforeend", html);
  const dialog = /** @type {HTMLDialogElement} */ (document.body.lastElementChild);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

/** @param {string} text */
function toast(text, milliseconds = 3000) {
  const note = Object.assign(document.createElement("p"), { className: "toast", textContent: text });
  document.querySelector(".notices")?.append(note);
  setTimeout(() => note.remove(), milliseconds);
}
