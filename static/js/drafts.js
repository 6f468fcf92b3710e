// What is typed about an item comes back when the item does. It is kept in memory only.
const drafts = new Map();

document.addEventListener("input", ({ target }) => {
  const item = target.closest("[data-item]")?.dataset.item;
  if (item && target.id && !target.matches("[type=checkbox], [type=radio]")) {
    drafts.set(item, { ...drafts.get(item), [target.id]: target.value });
  }
});

document.addEventListener("htmx:afterSwap", () => {
  const item = document.querySelector("[data-item]:not([data-restored])");
  if (!item) return;
  item.dataset.restored = "";
  for (const [id, value] of Object.entries(drafts.get(item.dataset.item) ?? {})) {
    const field = document.getElementById(id);
    if (!field || !value) continue;
    field.value = value;
    // An open panel would cover the news that somebody else was first.
    if (!item.querySelector("[data-overtaken]")) field.closest(".panel")?.setAttribute("open", "");
  }
});

document.addEventListener("htmx:beforeSwap", ({ detail: { requestConfig, xhr } }) => {
  if (requestConfig.verb === "post" && xhr.status < 400) {
    drafts.delete(requestConfig.elt.closest("[data-item]")?.dataset.item);
  }
});
