// What is typed in a panel, or in a form with data-draft, is kept until the form has been saved or cancelled.
import { draw } from "./draw.js";
import { draftFields, fieldName, ownerOf } from "./page.js";
import { state } from "./state.js";

document.addEventListener("input", ({ target }) => {
  if (!draftFields().includes(target)) return;
  (state.drafts[ownerOf(target)] ??= {})[fieldName(target)] = target.value;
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
