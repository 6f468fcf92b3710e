// Short messages in the corner. Good news leaves by itself; a problem stays until it is dismissed.
const LINGER_MS = 5000;

export function toast(message, { tone = "good", typed = "", action, id, stays = tone === "bad" } = {}) {
  const element = document.getElementById("toast-template").content.firstElementChild.cloneNode(true);
  const part = (name) => element.querySelector(`[data-part="${name}"]`);
  element.classList.add(`tone-${tone}`);
  if (tone === "bad") element.setAttribute("role", "alert");
  part("message").textContent = message;
  part("typed").textContent = typed;
  part("typed").hidden = !typed;
  part("action").hidden = !action;
  if (action) {
    part("action").prepend(action.label);
    part("key").textContent = action.key ?? "";
    part("key").hidden = !action.key;
    part("action").addEventListener("click", () => {
      element.remove();
      action.run();
    });
  }
  part("dismiss").addEventListener("click", () => element.remove());
  if (id) {
    document.getElementById(id)?.remove();
    element.id = id;
  }
  document.getElementById("toasts").append(element);
  if (!stays) setTimeout(() => element.remove(), LINGER_MS);
  return element;
}

htmx.onLoad(() => {
  for (const message of document.querySelectorAll("#flash .toast")) {
    // A decision that was refused as its page was left is also sent again, and announced then.
    const { tone, id } = message.dataset;
    if (!id || !document.getElementById(id)) toast(message.textContent.trim(), { tone, id });
    message.remove();
  }
});
