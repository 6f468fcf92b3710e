// Keeps the counts in the navigation current while the page is being looked at.
const EVERY_MS = 30000;

export function refreshCounts() {
  const source = document.getElementById("counts");
  if (source && !document.hidden) htmx.trigger(source, "refresh");
}

setInterval(refreshCounts, EVERY_MS);
document.addEventListener("visibilitychange", refreshCounts);
