// Finding things on the page, and the names by which the state knows them.
export const TYPING = "textarea, select, input:not([type=checkbox], [type=radio], [type=hidden])";

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const detail = () => document.getElementById("detail");
export const openPanel = () => document.querySelector(".panel[open]");

// The rows beside the detail pane.
export const rows = () => all("[data-row]");
export const rowOf = (id) => rows().find((row) => row.dataset.row === id);
export const linkIn = (row) => row?.querySelector(".row-link");

// The one form on the page whose rows can be ticked.
export const bulkForm = () => document.querySelector("[data-select-all]")?.form;
export const boxes = () => all(".row:not([hidden]) [data-select]");

// A draft or a panel belongs to its item, or else to the list that its form posts to.
export const ownerOf = (element) =>
  element.closest("[data-item]")?.dataset.item ?? element.closest("form")?.getAttribute("action");
export const panelName = (panel) => `${ownerOf(panel)} ${panel.dataset.panel}`;

export const draftFields = (root = document) =>
  all(`:is(.panel, [data-draft]) :is(${TYPING}, [type=radio])`, root).filter((field) => field.id || field.type === "radio");
export const fieldName = (field) => field.id || field.name;

export const switchName = (box) => `${box.name} ${box.defaultChecked}`;

// A panel's common reason is picked by typing its digit alone.
export function pickedReason(panel) {
  const typed = panel.querySelector("textarea")?.value.trim();
  return all("[data-digit]", panel).find((button) => button.dataset.digit === typed);
}
