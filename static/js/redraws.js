// Keeps the state and the page together whenever the server draws the page, or a part of it, anew.
import { discardDraft } from "./drafts.js";
import { draw } from "./draw.js";
import { flush } from "./held.js";
import { reveal, scrollToCardTop, stopLoading } from "./lists.js";
import { all, bulkForm, detail, linkIn, openPanel, ownerOf, panelName, rowOf, rows } from "./page.js";
import { focusPanel } from "./panels.js";
import { redraw } from "./requests.js";
import { adoptTicks } from "./selection.js";
import { state } from "./state.js";

function countRedraw(step) {
  state.redraws += step;
  draw();
  document.dispatchEvent(new Event("card-drawn"));
}

// A redraw waits for the held decisions, so that it shows their result.
document.addEventListener("htmx:confirm", async (event) => {
  if (event.detail.target !== document.body || !state.held.length) return;
  event.preventDefault();
  countRedraw(1);
  await flush();
  event.detail.issueRequest();
  countRedraw(-1);
});

document.addEventListener("htmx:beforeSend", ({ detail: { target, xhr } }) => {
  if (target !== document.body) return;
  countRedraw(1);
  xhr.addEventListener("loadend", () => {
    document.querySelector("main").classList.remove("outdated");
    countRedraw(-1);
  });
});

document.addEventListener("htmx:beforeSwap", ({ detail: { requestConfig, shouldSwap, target, xhr } }) => {
  if (target !== document.body || !shouldSwap || requestConfig.verb !== "post") return;
  const panel = openPanel();
  // A 422 says that something was refused, so the words are still needed.
  if (panel?.closest("form, .item").contains(requestConfig.elt) && xhr.status < 400) discardDraft(panel);
  const isSaved = xhr.status < 400 && !requestConfig.triggeringEvent?.submitter?.matches("[data-preview]");
  if (requestConfig.elt.matches("[data-draft]") && isSaved) discardDraft(requestConfig.elt);
  if (requestConfig.elt === bulkForm()) delete state.ticks[ownerOf(bulkForm())];
  state.panel = null;
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.closest("[data-background], .count")) return;
  if (target === document.body) return adoptPage();
  if (target === detail()) state.everything = bulkForm()?.closest(".item") ? null : state.everything;
  adoptTicks();
  draw();
  placeFocus(target);
  document.dispatchEvent(new Event("card-drawn"));
});

function adoptPage({ loaded = false } = {}) {
  stopLoading();
  const open = detail()?.querySelector("[data-item]")?.dataset.item ?? null;
  const moved = open !== state.open;
  Object.assign(state, { open, card: "shown", everything: null, decided: new Set() });
  if (openPanel()) state.panel = panelName(openPanel());
  adoptTicks();
  draw();
  if (rowOf(open)) reveal(rowOf(open));
  if (detail() && moved) scrollToCardTop();
  if (!loaded || openPanel()) placeFocus(document.body);
}

// htmx returns focus to an element with the same id. This covers the cases where there is none.
function placeFocus(drawn) {
  const invalid = drawn.querySelector('[aria-invalid="true"], [data-overtaken]');
  if (invalid) return invalid.focus();
  if (document.activeElement !== document.body) return;
  if (openPanel()) return focusPanel(openPanel());
  const places = [linkIn(rowOf(state.open)), detail(), ...all("main")];
  places.find((place) => place?.checkVisibility())?.focus({ preventScroll: true });
}

// An empty queue shows what has arrived since it was drawn.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  const isEmpty = !state.open && rows().every((row) => row.hidden);
  if (target.id !== "counts" || !isEmpty || state.held.length || state.redraws || location.search) return;
  if (document.querySelector("[aria-current] > #count-queue")?.textContent.trim()) redraw(location.href);
});

// Decisions that were sent as the last page was left may have reached the server after it drew this one.
document.querySelector("main").classList.toggle("outdated", state.held.length > 0);

// By now htmx has read the page.
document.addEventListener("DOMContentLoaded", () => {
  adoptPage({ loaded: true });
  if (state.held.length) redraw(location.href);
});
