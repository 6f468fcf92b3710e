// A decision made by key waits here for a few seconds, so that a slip can be taken back. The server has no undo.
import { refreshCounts } from "./counts.js";
import { currentLink, detail, links, neighbour, open } from "./lists.js";
import { adoptToken, askToLogIn, explain } from "./requests.js";
import { toast } from "./toasts.js";

const HOLD_MS = 5000;
const held = [];
const sending = new Set();
let byPointer = false;

addEventListener("pointerdown", () => (byPointer = true), true);
addEventListener("keydown", () => (byPointer = false), true);

document.addEventListener("click", (event) => {
  // The second half of a double click would land on the next item.
  if (event.detail > 1 && event.target.closest("[data-hold] button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const link = currentLink();
  if (!form.matches("[data-hold]") || !link || !document.getElementById("list-cleared")) return;
  event.preventDefault();
  event.stopPropagation();
  const decision = {
    link,
    url: form.action,
    body: new URLSearchParams(new FormData(form, event.submitter)),
    summary: `${form.dataset.hold}: ${link.textContent.trim()}`,
    typed: form.querySelector("textarea")?.value ?? "",
  };
  decision.timer = setTimeout(() => send(decision), HOLD_MS);
  held.push(decision);
  offerUndo();
  advanceFrom(link);
  // A click is aimed, so it goes at once; a key can slip.
  if (byPointer && held.includes(decision)) send(decision).then((saved) => saved && toast(decision.summary));
}, true);

export function undo() {
  const decision = held.at(-1);
  if (!decision) return;
  release(decision);
  setListed(decision.link, true);
  open(decision.link);
}

function advanceFrom(link) {
  const next = neighbour(link);
  link.removeAttribute("aria-current");
  link.closest(".row").querySelector(":checked")?.click();
  setListed(link, false);
  for (const old of detail().children) old.inert = true;
  if (next) return open(next);
  history.replaceState(history.state, "", link.closest("form").action);
  if (document.getElementById("more")) return flush().then((saved) => saved && location.reload());
  detail().replaceChildren(document.getElementById("list-cleared").content.cloneNode(true));
  detail().focus();
}

function setListed(link, listed) {
  const row = link.closest(".row");
  if (row.hidden !== listed) return;
  row.hidden = !listed;
  const label = document.querySelector("[data-remaining]");
  // A count that stopped at its cap stays there.
  const remaining = Number(label?.textContent.replace(",", ""));
  if (!Number.isNaN(remaining)) label.textContent = (remaining + (listed ? 1 : -1)).toLocaleString("en");
}

function offerUndo() {
  document.getElementById("undo")?.remove();
  if (!held.length) return;
  toast(held.at(-1).summary, { id: "undo", stays: true, action: { label: "Undo", key: "u", run: undo } });
}

function release(decision) {
  clearTimeout(decision.timer);
  if (!held.includes(decision)) return;
  const wasLatest = decision === held.at(-1);
  held.splice(held.indexOf(decision), 1);
  if (wasLatest) offerUndo();
}

function send(decision, { leaving = false } = {}) {
  release(decision);
  setListed(decision.link, false);
  decision.body.set("csrfmiddlewaretoken", document.querySelector("[name=csrfmiddlewaretoken]").value);
  // When the page is being left, the server keeps any refusal for the next page to show.
  const headers = { "HX-Request": "true", "KB-Held": leaving ? "leaving" : "staying" };
  // Browsers refuse to keep a large request alive.
  const keepalive = decision.body.toString().length < 30000;
  const sent = fetch(decision.url, { method: "POST", body: decision.body, headers, keepalive })
    .then(async (reply) => {
      adoptToken(reply.headers.get("X-CSRFToken"));
      if (!reply.ok) refused(decision, reply.status, reply.headers.get("Content-Type"), await reply.text());
      return reply.ok;
    })
    .catch(() => refused(decision, 0))
    .finally(() => {
      sending.delete(sent);
      if (!sending.size) refreshCounts();
    });
  sending.add(sent);
  return sent;
}

function refused(decision, status, contentType, body) {
  const { link, typed } = decision;
  const settled = status === 409;
  setListed(link, !settled);
  const message = `Not saved: “${link.textContent.trim()}”. ${explain(status, contentType, body)}`;
  const action = settled ? undefined : { label: "Try again", run: () => retry(decision) };
  toast(message, { tone: "bad", typed, action });
  if (status === 401) askToLogIn();
}

function retry(decision) {
  if (decision.link === currentLink()) advanceFrom(decision.link);
  send(decision);
}

// Resolves to whether the server took every decision.
async function flush(options) {
  for (const decision of [...held]) send(decision, options);
  return (await Promise.all(sending)).every(Boolean);
}

// Whatever redraws or leaves the page waits for the held decisions, so that it shows their result.
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.target !== document.body || !(held.length || sending.size)) return;
  event.preventDefault();
  flush().then(() => event.detail.issueRequest());
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || !(held.length || sending.size)) return;
  event.preventDefault();
  flush().then((saved) => saved && location.assign(link.href));
});

// An empty queue shows what has arrived since it was drawn.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  const isEmpty = document.getElementById("list-cleared") && !detail().querySelector(".item") && !links().length;
  const isBusy = held.length || sending.size || document.querySelector("#toasts [role=alert]");
  if (target.id !== "counts" || !isEmpty || isBusy || location.search) return;
  if (document.getElementById("count-queue").textContent.trim()) location.reload();
});

addEventListener("pagehide", () => flush({ leaving: true }));
// A phone may discard a hidden page without any further event.
document.addEventListener("visibilitychange", () => document.hidden && flush({ leaving: true }));
// Whoever turns to another window, to ask an agent for what they just approved, expects it to be there.
addEventListener("blur", () => flush());
