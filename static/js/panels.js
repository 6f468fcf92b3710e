// Opening, closing and sending the forms above an action bar.
import { discardDraft } from "./drafts.js";
import { draw } from "./draw.js";
import { TYPING, openPanel, panelName, pickedReason } from "./page.js";
import { state } from "./state.js";

document.addEventListener("click", (event) => {
  const { target } = event;
  const panel = target.closest(".panel");
  if (!panel) return;
  if (target.closest(".panel > summary")) {
    // Opened here and not by the browser, so that focus is in the panel before the next key arrives.
    event.preventDefault();
    if (panel.open) return closePanel();
    state.panel = panelName(panel);
    draw();
    // On a touch screen the keyboard would rise over the common reasons.
    if (event.pointerType === "touch" && panel.querySelector("[data-digit]")) panel.lastElementChild.focus();
    else focusPanel(panel);
  } else if (target.closest("[data-close]")) {
    discardDraft(panel);
    closePanel();
  } else if (target.closest("[data-send]") && pickedReason(panel)) {
    event.preventDefault();
    pickedReason(panel).click();
  }
});

export function closePanel() {
  const panel = openPanel();
  state.panel = null;
  draw();
  panel.querySelector("summary").focus();
}

// Never a button, which the first space of a sentence would press.
export function focusPanel(panel) {
  const field = panel.querySelector("[data-first]") ?? panel.querySelector(TYPING);
  const changed = field?.dataset.caretAfter;
  const place = changed ? field.value.indexOf(changed) : -1;
  if (place >= 0) field.setSelectionRange(place + changed.length, place + changed.length);
  (field ?? panel.lastElementChild).focus();
  if (!changed) return;
  panel.querySelector(".swap :checked").scrollIntoView({ block: "center" });
  panel.lastElementChild.scrollIntoView({ block: "nearest" });
}

// Where words go that are typed while the focus is not in a field.
export const textFieldIn = (panel) =>
  panel.querySelector(`[data-first]:is(${TYPING})`) ?? panel.querySelector("textarea");

// By a click, which is how htmx learns the button's name and value.
export const sendPanel = (panel) => panel.querySelector("[data-send]").click();
