// Moving through a list of rows. Beside a detail pane, the row that is reached opens at once.
import { draw } from "./draw.js";
import { all, boxes, detail, linkIn, rowOf, rows } from "./page.js";
import { askToLogIn, request } from "./requests.js";
import { state } from "./state.js";

// The card that was decided fades for this long, so that the second of two quick presses finds no card.
const FADE_MS = 200;
const ROWS_AHEAD = 5;

let loading = null;

const listed = () => rows().filter((row) => !row.hidden);

export function move(step) {
  if (detail()) {
    const row = listed()[listed().indexOf(rowOf(state.open)) + step] ?? (!rowOf(state.open) && listed()[0]);
    if (row) open(row.dataset.row);
  } else {
    const links = all("main .row-link");
    const from = links.indexOf(document.activeElement);
    links[from < 0 ? 0 : from + step]?.focus();
  }
}

export function toggleCurrent() {
  const row = document.activeElement.closest(".row") ?? rowOf(state.open);
  // Under Stale the open row is a group, and the boxes are on its card.
  const box = row?.querySelector("[data-select]") ?? boxes().find((box) => box.closest(".item:not([inert])"));
  if (!box?.checkVisibility()) return;
  if (box.closest(".item")) box.focus();
  box.click();
}

// The row to open when this one is decided.
export function neighbour(id) {
  const at = listed().indexOf(rowOf(id));
  return (listed()[at + 1] ?? listed()[at - 1])?.dataset.row;
}

export async function open(id, { push = false, fade = false } = {}) {
  const row = rowOf(id);
  Object.assign(state, { open: id, card: "loading", panel: null });
  draw();
  history[push ? "pushState" : "replaceState"]({ htmx: true }, "", linkIn(row).href);
  linkIn(row).focus({ preventScroll: true });
  reveal(row);

  stopLoading();
  const { signal } = (loading = new AbortController());
  const fading = fade && detail().animate({ opacity: [1, 0.3] }, FADE_MS).finished;
  const [reply] = await Promise.all([request(linkIn(row).href, { signal, headers: { "HX-Target": "detail" } }), fading]);
  if (signal.aborted) return;
  state.card = reply.ok ? "shown" : "failed";
  show(reply.ok ? reply.text : failedCard(reply.text));
  if (reply.status === 401) askToLogIn();
}

export function showCleared() {
  stopLoading();
  Object.assign(state, { open: null, card: "shown", panel: null });
  history.replaceState({ htmx: true }, "", document.querySelector(".split-list").getAttribute("action"));
  show(document.getElementById("list-cleared").innerHTML);
}

export const stopLoading = () => loading?.abort();

export function reloadFailedCard() {
  if (state.card === "failed") open(state.open);
}

export function reveal(row) {
  row.scrollIntoView({ block: "nearest" });
  const more = document.getElementById("more");
  if (more && listed().slice(-ROWS_AHEAD).includes(row)) htmx.trigger(more, "nearing");
}

export function scrollToCardTop() {
  detail().scrollTop = 0;
  // On a phone the card has the window to itself.
  if (!document.querySelector(".split-list").checkVisibility()) scrollTo(0, 0);
}

function show(html) {
  htmx.swap(detail(), html, { swapStyle: "innerHTML", settleDelay: 0 });
  scrollToCardTop();
}

function failedCard(reason) {
  const card = document.getElementById("card-failed").cloneNode(true);
  card.content.querySelector("[data-reason]").textContent = reason;
  return card.innerHTML;
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-skip]")) move(1);
  if (event.target.closest("[data-reload-card]")) reloadFailedCard();
  const link = event.target.closest("[data-row] .row-link");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const id = link.closest("[data-row]").dataset.row;
  open(id, { push: link.href !== location.href });
});

document.addEventListener("logged-in", reloadFailedCard);

// The page that was loaded has no state of its own for htmx to recognise when Back returns to it.
history.replaceState({ htmx: true }, "");
