// What is typed in a panel, or in a form with data-draft, is kept until the form has been saved or cancelled.
import { draw } from "./draw.js";
import { draftFields, fieldName, ownerOf, switchName } from "./page.js";
import { state } from "./state.js";
import { swapped, textOf } from "./swaps.js";

document.addEventListener("input", ({ target }) => {
  if (!draftFields().includes(target)) return;
  const draft = (state.drafts[ownerOf(target)] ??= {});
  draft[fieldName(target)] = target.value;
  const picker = target.closest(".swap");
  if (picker) draft[fieldName(textOf(picker))] = swapped(picker);
  draw();
});

// A card has one setting for all of its forms, which lasts as long as the claim is as it was.
document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-item] [data-switch]")) return;
  (state.drafts[ownerOf(target)] ??= {})[switchName(target)] = target.checked;
  draw();
});

export function discardDraft(panel) {
  for (const field of draftFields(panel)) {
    delete state.drafts[ownerOf(field)]?.[fieldName(field)];
    if (field.type === "radio") field.checked = field.defaultChecked;
    else if (field.matches("select")) for (const option of field.options) option.selected = option.defaultSelected;
    else field.value = field.defaultValue;
  }
}
