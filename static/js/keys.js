// A key presses the visible control that names it in data-key. Keys are off while typing.
import { close } from "./controls.js";
import { undo } from "./held.js";
import { move, toggleCurrent } from "./lists.js";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";
const REPEATABLE = { j: () => move(1), k: () => move(-1) };
const ONCE = { u: undo, x: toggleCurrent };

// The key that last pressed a control. Held down, it neither presses again nor types into what it opened.
let pressed = null;

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  if (document.querySelector(".dialog:popover-open") && !["?", "Enter"].includes(key)) return;
  if (key === "Escape") return escape(target);
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return event.repeat || send(target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && key === pressed) return event.preventDefault();
  pressed = null;
  if (target.matches(TYPING)) return;

  const panel = document.querySelector(".panel[open]");
  const control = findControl(panel ?? document.querySelector("main"), key) ?? (!panel && findControl(document, key));
  if (control) {
    event.preventDefault();
    pressed = key;
    if (control.matches(TYPING)) control.focus();
    else if (!event.repeat) control.click();
  } else if (panel?.contains(target)) {
    // Somebody who opens a panel and starts to write means the words, not the shortcuts.
    if (/^\S$/u.test(key)) panel.querySelector("textarea")?.focus();
  } else if (key === " " && target.matches(".split .row-link")) {
    event.preventDefault();
    const detail = document.getElementById("detail");
    detail.scrollBy(0, detail.clientHeight * (event.shiftKey ? -0.8 : 0.8));
  } else if (!event.repeat || key in REPEATABLE) {
    (REPEATABLE[key] ?? ONCE[key])?.();
  }
});

function findControl(root, key) {
  const controls = root.querySelectorAll(`[data-key="${CSS.escape(key)}"]`);
  return [...controls].find((control) => control.checkVisibility() && !control.closest("[inert]"));
}

// A bulk form has a button for each verdict; the one meant is that of the panel being typed in.
function send(target) {
  const panel = target.closest(".panel");
  if (panel || target.matches(TYPING)) target.form?.requestSubmit(panel?.querySelector("button[name=do]"));
}

function escape(target) {
  const open = document.querySelector(".menu[open], .panel[open]");
  if (open) close(open);
  else if (target.matches(TYPING)) target.blur();
}
