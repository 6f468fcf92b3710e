// All that the browser knows of a reviewer's work and the server does not. The other modules change it and
// then call draw(), which alone writes it to the page.
const STORED = "kbportal-work";
const person = document.querySelector("[data-person]").dataset.person;

export const state = {
  // The id of the item that was last asked for, and whether its card is "shown", "loading" or "failed".
  open: null,
  card: "shown",
  // How many requests are on their way to replace the whole page.
  redraws: 0,
  // The name of the open panel.
  panel: null,
  // What was typed: by item or list, then by field.
  drafts: {},
  // By list: the ticked rows, each with the etag that it had, and how many rows were listed.
  ticks: {},
  // The list in which "all that match" is ticked. It ends with a redraw, after which more may match.
  everything: null,
  // Decisions that the server has not confirmed, oldest first. One that is not yet `sent` can be taken back.
  held: [],
  // Items that the server has taken off the list since it was drawn.
  decided: new Set(),
  ...load(),
};

// The card on screen is the one that was asked for, and nothing is about to replace it.
export const isSteady = () => state.card === "shown" && !state.redraws;

let loggedOut = false;

// The tab's storage carries the work over a reload. It is empty while a page is in view.
export function save() {
  const { panel, drafts, ticks, held } = state;
  if (!loggedOut) sessionStorage.setItem(STORED, JSON.stringify({ person, work: { panel, drafts, ticks, held } }));
}

function load() {
  const stored = JSON.parse(sessionStorage.getItem(STORED));
  sessionStorage.removeItem(STORED);
  if (stored?.person !== person) return {};
  // A link to another page closes the panel, as a move to another item does.
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  return { ...stored.work, panel: isReload ? stored.work.panel : null };
}

document.addEventListener("visibilitychange", () => document.hidden || sessionStorage.removeItem(STORED));
document.addEventListener("submit", ({ target }) => (loggedOut = target.matches("[data-log-out]")), true);
// A page that the browser kept for Back knows nothing of what was decided since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
