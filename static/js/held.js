// A decision made by key waits here for a few seconds, so that a slip can be taken back. The server has no undo.
import { refreshCounts } from "./counts.js";
import { draw } from "./draw.js";
import { neighbour, open, reloadFailedCard, showCleared } from "./lists.js";
import { linkIn, rowOf } from "./page.js";
import { askToLogIn, redraw, request } from "./requests.js";
import { untick } from "./selection.js";
import { isSteady, save, state } from "./state.js";
import { toast } from "./toasts.js";

const HOLD_MS = 5000;
// Browsers refuse to keep a larger request alive when its page is gone.
const MAX_KEPT_ALIVE = 30000;

const replies = new Map();
let byPointer = false;

addEventListener("pointerdown", () => (byPointer = true), true);
addEventListener("keydown", () => (byPointer = false), true);

document.addEventListener("click", (event) => {
  // The second half of a double click would land on the next item.
  if (event.detail > 1 && event.target.closest("[data-hold] button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  const row = rowOf(form.closest("[data-item]")?.dataset.item);
  if (!form.matches("[data-hold]") || !row || !document.getElementById("list-cleared")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!isSteady()) return;
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  fields.delete("csrfmiddlewaretoken");
  const decision = {
    item: row.dataset.row,
    address: linkIn(row).href,
    url: form.action,
    body: fields.toString(),
    word: form.dataset.hold + (form.querySelector("[data-switch]:checked") ? ", for customers" : ""),
    title: shortened(linkIn(row).textContent.trim()),
    typed: form.querySelector("textarea")?.value ?? "",
    sent: false,
  };
  hold(decision);
  // A click is aimed, so it goes at once; a key can slip.
  if (byPointer) send(decision).then((saved) => saved && toast(summary(decision), { id: "decided" }));
  else setTimeout(() => state.held.includes(decision) && send(decision), HOLD_MS);
  offerUndo();
}, true);

// An untitled claim is listed by its opening, which in a toast would cover the next card on a phone.
const shortened = (title) => title.replace(/^(.{48}).{2,}$/su, "$1…");
const summary = ({ word, title }) => `${word}: ${title}`;
const refusalId = ({ item }) => `refused-${item}`;
const latest = () => state.held.findLast((decision) => !decision.sent);

function hold(decision) {
  const { item } = decision;
  const next = neighbour(item);
  state.held.push(decision);
  if (rowOf(item)) untick(item);
  if (item !== state.open) return draw();
  if (next) return open(next, { fade: true });
  if (document.getElementById("more")) redraw(document.querySelector(".split-list").getAttribute("action"));
  else showCleared();
}

function release(decision) {
  state.held = state.held.filter((other) => other !== decision);
  draw();
  offerUndo();
}

export function undo() {
  const decision = latest();
  if (!decision) return;
  release(decision);
  open(decision.item, { fade: true });
}

let offered = null;

function offerUndo() {
  if (offered === latest()) return;
  offered = latest();
  document.getElementById("undo")?.remove();
  if (offered) toast(summary(offered), { id: "undo", stays: true, action: { label: "Undo", key: "u", run: undo } });
}

// Resolves to whether the server took it. The server takes a repeat as done, so one in doubt is sent again.
function send(decision, { leaving = false } = {}) {
  if (!replies.has(decision)) replies.set(decision, post(decision, leaving));
  return replies.get(decision);
}

async function post(decision, leaving) {
  decision.sent = true;
  offerUndo();
  const body = new URLSearchParams(decision.body);
  body.set("csrfmiddlewaretoken", document.querySelector("[name=csrfmiddlewaretoken]").value);
  // When the page is being left, the server keeps any refusal for the next page to show.
  const headers = { "KB-Held": leaving ? "leaving" : "staying", "KB-Toast": refusalId(decision) };
  const keepalive = decision.body.length < MAX_KEPT_ALIVE;
  const reply = await request(decision.url, { method: "POST", body, headers, keepalive });
  replies.delete(decision);
  if (reply.ok) delete state.drafts[decision.item];
  if (reply.ok || reply.headers?.get("KB-Listed") === "no") state.decided.add(decision.item);
  release(decision);
  if (!reply.ok) refused(decision, reply);
  if (!replies.size) refreshCounts();
  return reply.ok;
}

function refused(decision, { status, text }) {
  const { title, typed } = decision;
  const action = status === 409
    ? { label: "Look again", run: () => lookAgain(decision) }
    : { label: "Try again", run: () => retry(decision) };
  toast(`Not saved: “${title}”. ${text}`, { tone: "bad", typed, action, id: refusalId(decision) });
  if (status === 401) askToLogIn();
}

function lookAgain({ item, address }) {
  if (rowOf(item)?.hidden === false) open(item);
  else redraw(address);
}

function retry(decision) {
  if (state.held.some(({ item }) => item === decision.item)) return;
  hold(decision);
  reloadFailedCard();
  send(decision).then((saved) => saved && toast(summary(decision), { id: "decided" }));
}

// Resolves to whether the server took every decision.
export async function flush(options) {
  return (await Promise.all(state.held.map((decision) => send(decision, options)))).every(Boolean);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || !state.held.length) return;
  event.preventDefault();
  flush().then((saved) => saved && location.assign(link.href));
});

function leave() {
  flush({ leaving: true });
  save();
}

addEventListener("pagehide", leave);
// A phone may discard a hidden page without any further event.
document.addEventListener("visibilitychange", () => document.hidden && leave());
// Whoever turns to another window, to ask an agent for what they just approved, expects it to be there.
addEventListener("blur", () => flush());
