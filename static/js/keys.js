// The one rule for keys. A key presses the visible control that names it in data-key, but:
// - with a field or a panel in use, every key is text;
// - until a card is on screen its keys wait, and then may open a panel and write in it, but never decide;
// - a key that is no shortcut means that somebody is writing, so shortcuts pause until Esc or a click.
import { close } from "./controls.js";
import { undo } from "./held.js";
import { move, toggleCurrent } from "./lists.js";
import { TYPING, all, detail, openPanel, pickedReason } from "./page.js";
import { closePanel, sendPanel, textFieldIn } from "./panels.js";
import { isSteady, state } from "./state.js";
import { toast } from "./toasts.js";

const REPEATABLE = { j: () => move(1), k: () => move(-1) };
const ONCE = { u: undo, x: toggleCurrent };
// The only keys that decide with no panel, which they do in the queue alone: approve, replace, same as and conflicts.
const DECIDING = ["a", "o", "=", "!"];
// Presses closer together than this are one impatient run, not answers to what is on screen.
const RUN_MS = 300;

// The key that last pressed a control. Held down, it neither presses again nor types into what it opened.
let pressed = null;
// What was typed for a card that is not on screen yet.
let early = "";
let paused = false;
let ignoredAt = -Infinity;

const isText = (key) => [...key].length === 1 || ["Dead", "Process"].includes(key);
const isReviewing = () => Boolean(document.querySelector(".split, [data-item]"));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (document.querySelector(".dialog:popover-open") && !["?", "Enter"].includes(key)) return;
  if (key === "Escape") return escape(target);
  if (key === "Enter") return enter(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && key === pressed) return event.preventDefault();
  pressed = null;

  // A form that was sent is about to be replaced, with whatever is typed into it now.
  const isLeaving = state.redraws && target.closest(".panel");
  if (target.matches(TYPING) && !isLeaving) return;
  if (early && key === "Backspace") early = early[0] + early.slice(1, -1);
  if (!isText(key)) return;
  if (openPanel() && !state.redraws) return write(event);
  if (paused || early) {
    event.preventDefault();
    if (early && key.length < 3) early += key;
  } else if (key === " ") {
    scroll(event);
  } else {
    shortcut(event);
  }
});

function shortcut(event) {
  const { key, repeat, timeStamp } = event;
  const control = findControl(key);
  if (control || isReviewing()) event.preventDefault();
  const decides = DECIDING.includes(key) && document.getElementById("list-cleared");
  const hasCard = isSteady() && state.open;
  if (decides && ((!control && !hasCard) || timeStamp - ignoredAt < RUN_MS)) {
    ignoredAt = timeStamp;
  } else if (control) {
    pressed = key;
    if (control.matches(TYPING)) control.focus();
    else if (!repeat) control.click();
  } else if (key in REPEATABLE || key in ONCE) {
    if (!state.redraws && (!repeat || key in REPEATABLE)) (REPEATABLE[key] ?? ONCE[key])();
  } else if (isReviewing() && (state.card === "loading" || state.redraws) && key.length < 3) {
    pressed = early = key;
  } else {
    pause();
  }
}

// The first in the page wins, which gives a ticked list its keys before the open card.
function findControl(key) {
  const isUsable = (control) =>
    control.checkVisibility() && !control.closest("[inert], [aria-busy=true] :is(.split, .item)");
  const selector = `[data-key="${CSS.escape(key)}"]`;
  return all(`main ${selector}`).find(isUsable) ?? all(selector).find(isUsable);
}

function write(event) {
  // Space still presses a button that was reached by Tab.
  if (event.key === " " && event.target.closest(".panel :is(button, summary, input)")) return;
  const field = textFieldIn(openPanel());
  if (field) field.focus();
  else event.preventDefault();
}

function enter(event) {
  const { target, ctrlKey, metaKey, repeat } = event;
  const panel = openPanel();
  const sends = ctrlKey || metaKey;
  const isBusy = state.redraws && target.closest(".split, .item");
  if (early || isBusy || (paused && !target.matches(TYPING))) return event.preventDefault();
  if (panel && (sends || (target === textFieldIn(panel) && pickedReason(panel)))) {
    event.preventDefault();
    if (!repeat) sendPanel(panel);
  } else if (sends && target.matches(TYPING)) {
    if (!repeat) target.form?.requestSubmit();
  } else if (repeat && target.matches(".action-bar :is(button, summary)")) {
    event.preventDefault();
  }
}

function escape(target) {
  const menu = document.querySelector(".menu[open]");
  if (paused || early) resume();
  else if (menu) close(menu);
  else if (openPanel()) closePanel();
  else if (target.matches(TYPING)) target.blur();
}

function scroll(event) {
  if (!event.target.matches(".split .row-link")) return;
  event.preventDefault();
  detail().scrollBy(0, detail().clientHeight * (event.shiftKey ? -0.8 : 0.8));
}

function pause() {
  if (!isReviewing()) return;
  paused = true;
  const action = { label: "Resume", key: "Esc", run: resume };
  toast("You seem to be writing, so shortcuts are paused.", { id: "paused", tone: "warn", stays: true, action });
}

function resume() {
  paused = false;
  early = "";
  document.getElementById("paused")?.remove();
}

addEventListener("click", ({ isTrusted }) => isTrusted && resume(), true);

document.addEventListener("card-drawn", () => {
  if (!early || state.card === "loading" || state.redraws) return;
  const [key, ...letters] = early;
  const control = isSteady() && findControl(key);
  early = "";
  if (openPanel()) {
    // It was open before a reload, so the first key is a letter too.
    insert(key + letters.join(""));
  } else if (control && control.matches(".panel > summary")) {
    control.click();
    insert(letters.join(""));
  } else if (control && !letters.length && !control.closest("form")) {
    control.click();
  } else {
    pause();
  }
});

function insert(text) {
  const field = textFieldIn(openPanel());
  if (!field || !text) return;
  field.focus();
  field.setRangeText(text, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
