// Moving through a list of rows. Beside a detail pane, the row that is reached opens at once.
export const detail = () => document.getElementById("detail");
export const currentLink = () => document.querySelector(".row-link[aria-current]");
export const links = () => [...document.querySelectorAll("main .row:not([hidden]) .row-link")];
const paneLinks = () => links().filter((link) => link.closest(".split-list"));

let replacing = false;

export function move(step) {
  const all = detail() ? paneLinks() : links();
  const from = all.indexOf(detail() ? currentLink() : document.activeElement);
  const link = all[from < 0 ? 0 : from + step];
  if (link && detail()) open(link);
  else link?.focus();
}

export function neighbour(link) {
  const all = paneLinks();
  return all[all.indexOf(link) + 1] ?? all[all.indexOf(link) - 1];
}

export function open(link) {
  replacing = true;
  show(link);
}

export function toggleCurrent() {
  const row = document.activeElement.closest(".row") ?? currentLink()?.closest(".row");
  row?.querySelector("[type=checkbox]")?.click();
}

function show(link) {
  currentLink()?.removeAttribute("aria-current");
  link.setAttribute("aria-current", "true");
  link.focus({ preventScroll: true });
  link.closest(".row").scrollIntoView({ block: "nearest" });
  const more = document.getElementById("more");
  if (more && paneLinks().slice(-5).includes(link)) htmx.trigger(more, "nearing");
  // Until the new item is on screen, no key may decide the old one.
  for (const old of detail().children) old.inert = true;
  htmx.trigger(detail(), "htmx:abort");
  htmx.ajax("GET", link.href, { source: detail(), target: detail() }).catch(() => {});
}

document.addEventListener("click", (event) => {
  if (event.target.closest("[data-skip]")) move(1);
  const link = event.target.closest(".split-list .row-link");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  replacing = false;
  show(link);
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== detail() || !currentLink()) return;
  history[replacing ? "replaceState" : "pushState"]({ htmx: true }, "", currentLink().href);
  target.scrollTop = 0;
  if (!currentLink().checkVisibility()) scrollTo(0, 0);
});

// The page that was loaded has no state of its own for htmx to recognise when Back returns to it.
history.replaceState({ htmx: true }, "");

htmx.onLoad((element) => {
  if (element.matches("body, .shell")) currentLink()?.closest(".row").scrollIntoView({ block: "nearest" });
});
