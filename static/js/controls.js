// Menus, the theme switch, filters that apply themselves, and copy buttons.
import { toast } from "./toasts.js";

document.addEventListener("click", (event) => {
  const { target } = event;
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  if (target.closest("[data-close]") && !target.closest(".panel")) close(target.closest("details, dialog"));
  const theme = target.closest("[data-set-theme]");
  if (theme) setTheme(theme.dataset.setTheme);
  const copier = target.closest("[data-copy]");
  if (copier) copy(document.getElementById(copier.dataset.copy));
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("select, [type=checkbox], [type=date]") && target.form?.matches("[data-auto-submit]")) {
    // A date changes with each digit of its year. Until the last, it is below the field's min.
    if (target.checkValidity()) target.form.requestSubmit();
  }
});

// A filter left at "any" stays out of the address.
document.addEventListener("htmx:configRequest", ({ target, detail: { formData } }) => {
  if (!target.matches("[data-auto-submit]")) return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});

export function close(element) {
  if (element.matches("dialog")) return element.close();
  element.open = false;
  element.querySelector("summary").focus();
}

// The server reads the cookie, so the next page is drawn in the right theme from its first frame.
function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  document.cookie = `theme=${theme}; path=/; max-age=31536000; samesite=lax`;
  for (const button of document.querySelectorAll("[data-set-theme]")) {
    button.setAttribute("aria-pressed", button.dataset.setTheme === theme);
  }
}

async function copy(element) {
  try {
    await navigator.clipboard.writeText(element.textContent);
    toast("Copied.");
  } catch {
    // Browsers offer no clipboard to a page served over plain HTTP.
    getSelection().selectAllChildren(element);
    toast("Selected. Copy it with your keyboard.", { tone: "neutral" });
  }
}
