// Makes the page agree with the state. It runs after every change to either.
import { all, boxes, bulkForm, detail, draftFields, fieldName, linkIn, ownerOf, panelName, pickedReason, rows, switchName } from "./page.js";
import { state } from "./state.js";
import { drawPickers } from "./swaps.js";

export function draw() {
  drawRows();
  drawTicks();
  drawDrafts();
  drawPickers();
  drawPanels();
  document.querySelector("main").setAttribute("aria-busy", state.redraws > 0);
  for (const card of detail()?.querySelectorAll(".item") ?? []) card.inert = state.card !== "shown";
}

function drawRows() {
  const held = new Set(state.held.map((decision) => decision.item));
  for (const row of rows()) {
    const id = row.dataset.row;
    row.hidden = held.has(id) || state.decided.has(id);
    linkIn(row).ariaCurrent = id === state.open ? "true" : null;
  }
  for (const label of all("[data-total]")) write(label, remaining());
}

function remaining() {
  const { total } = document.querySelector("[data-total]").dataset;
  // A count that stopped at its cap stays there.
  if (total.endsWith("+")) return total;
  const gone = rows().filter((row) => row.hidden).length;
  return Math.max(total.replace(",", "") - gone, 0).toLocaleString("en");
}

function drawTicks() {
  const form = bulkForm();
  if (!form) return;
  const everything = state.everything === ownerOf(form);
  const ticked = state.ticks[ownerOf(form)]?.rows ?? {};
  for (const box of all("[data-select]")) {
    box.checked = !box.closest("[hidden]") && (everything || box.value in ticked);
  }
  const count = boxes().filter((box) => box.checked).length;
  const master = form.querySelector("[data-select-all]");
  master.checked = count > 0 && count === boxes().length;
  master.indeterminate = count > 0 && !master.checked;
  if (form.elements.everything) form.elements.everything.checked = everything;
  for (const label of all("[data-selected]")) write(label, everything ? remaining() : String(count));
}

function drawDrafts() {
  for (const box of all("[data-item] [data-switch]")) {
    box.checked = state.drafts[ownerOf(box)]?.[switchName(box)] ?? box.defaultChecked;
  }
  for (const field of draftFields()) {
    const typed = state.drafts[ownerOf(field)]?.[fieldName(field)];
    if (typed === undefined) continue;
    if (field.type === "radio") field.checked = field.value === typed;
    // Setting a value, even the same one, can move the caret or clear a half-typed date.
    else if (field.value !== typed) field.value = typed;
  }
}

function drawPanels() {
  const panels = all(".panel");
  // A panel that cannot be seen must not take the keys.
  const open = panels.find((panel) => panelName(panel) === state.panel && panel.checkVisibility());
  if (!open) state.panel = null;
  for (const panel of panels) {
    panel.open = panel === open;
    const draft = state.drafts[ownerOf(panel)] ?? {};
    panel.classList.toggle("has-draft", draftFields(panel).some((field) => draft[fieldName(field)]));
    for (const reason of all("[data-digit]", panel)) reason.classList.toggle("picked", reason === pickedReason(panel));
  }
}

// A screen reader announces a count that is written again, though it is the same.
function write(label, text) {
  if (label.textContent !== text) label.textContent = text;
}
