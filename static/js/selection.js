// Ticking rows for a bulk decision: one, a range with Shift, all that are listed, or all that match.
import { draw } from "./draw.js";
import { all, boxes, bulkForm, ownerOf } from "./page.js";
import { state } from "./state.js";
import { toast } from "./toasts.js";

let anchor = null;

function tick(some, on) {
  const ticks = (state.ticks[ownerOf(bulkForm())] ??= { rows: {} });
  ticks.listed = boxes().length;
  for (const box of some) {
    if (on) ticks.rows[box.value] = box.dataset.etag;
    else delete ticks.rows[box.value];
  }
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("[data-select], [data-select-all], [name=everything]")) return;
  const { checked } = target;
  const listed = boxes();
  // Rows that arrived under "all that match" stay ticked when one is unticked.
  if (state.everything) tick(listed, true);
  if (!target.matches("[data-select]")) {
    tick(listed, checked);
  } else {
    const ends = [listed.indexOf(target), listed.indexOf(shiftKey && listed.includes(anchor) ? anchor : target)];
    tick(listed.slice(Math.min(...ends), Math.max(...ends) + 1), checked);
  }
  anchor = target;
  state.everything = checked && target.name === "everything" ? ownerOf(target.form) : null;
  draw();
});

export function untick(id) {
  if (bulkForm()) delete state.ticks[ownerOf(bulkForm())]?.rows[id];
}

// For rows that the server has just drawn. It ticks those that it refused.
export function adoptTicks() {
  if (!bulkForm()) return;
  const refused = all("[data-select][checked]");
  for (const box of refused) box.defaultChecked = false;
  if (refused.length) tick(refused, true);

  const { rows = {}, listed = 0 } = state.ticks[ownerOf(bulkForm())] ?? {};
  const drawn = new Map(all("[data-select]").map((box) => [box.value, box.dataset.etag]));
  const changed = Object.keys(rows).filter((id) => drawn.has(id) && drawn.get(id) !== rows[id]);
  for (const id of changed) delete rows[id];
  if (changed.length) toast("Rows that changed after you ticked them are no longer ticked.", { tone: "warn" });

  const missing = Object.keys(rows).filter((id) => !drawn.has(id));
  const more = document.getElementById("more");
  if (missing.length && more && drawn.size < listed) htmx.trigger(more, "nearing");
  else for (const id of missing) delete rows[id];
}

// Arrow keys move between the boxes of a list.
document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.matches("[data-select]")) return;
  event.preventDefault();
  boxes()[boxes().indexOf(event.target) + step]?.focus();
});

// htmx would send the form that the browser itself leaves alone.
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") event.stopPropagation();
}, true);
