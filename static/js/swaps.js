// "Update the article": the text follows the sentence that is picked, until it is edited by hand.
import { all } from "./page.js";

export const textOf = (picker) => picker.form.elements.statement;

export function swapped(picker) {
  const { article, sentence } = picker.dataset;
  const { value } = picker.querySelector(":checked");
  if (!value) return `${article.trimEnd()}\n\n${sentence}`;
  // The server counts characters, not UTF-16 units.
  const characters = [...article];
  const [start, end] = value.split(" ").map(Number);
  return [...characters.slice(0, start), sentence, ...characters.slice(end)].join("");
}

export function drawPickers() {
  for (const picker of all(".swap")) picker.disabled = textOf(picker).value !== swapped(picker);
}
