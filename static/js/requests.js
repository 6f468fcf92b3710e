// A request that fails changes nothing on the page, so what was typed stays, and a toast says why.
import { toast } from "./toasts.js";

const NO_ANSWER = "The server did not answer. What you typed is still here; check your connection and try again.";
const BROKEN = "Something went wrong on the server. What you typed is still here; try again.";

// The server explains a refusal in plain text. Anything else came from a crash or a proxy.
function explain(status, contentType, body) {
  if (!status) return NO_ANSWER;
  return contentType?.startsWith("text/plain") && body ? body : BROKEN;
}

// For what htmx does not send. It never throws, and the `text` of a failure says why.
export async function request(url, { headers, ...options }) {
  try {
    const reply = await fetch(url, { ...options, headers: { "HX-Request": "true", ...headers } });
    const { ok, status } = reply;
    const body = await reply.text();
    adoptToken(reply.headers.get("X-CSRFToken"));
    return { ok, status, headers: reply.headers, text: ok ? body : explain(status, reply.headers.get("Content-Type"), body) };
  } catch {
    return { ok: false, status: 0, text: NO_ANSWER };
  }
}

// Unlike a reload, this keeps the toasts.
export function redraw(url) {
  history.replaceState({ htmx: true }, "", url);
  htmx.ajax("GET", url, { source: document.body, target: document.body }).catch(() => {});
}

export function askToLogIn() {
  const dialog = document.getElementById("log-in-again");
  if (dialog && !dialog.open) dialog.showModal();
}

// Logging in changes the token that every form on the page was drawn with.
function adoptToken(token) {
  if (!token) return;
  for (const input of document.querySelectorAll("[name=csrfmiddlewaretoken]")) input.value = token;
}

document.addEventListener("htmx:afterRequest", ({ detail: { xhr, elt } }) => {
  adoptToken(xhr.getResponseHeader("X-CSRFToken"));
  if (xhr.status && xhr.status < 400 && !elt.closest("[data-background]")) document.getElementById("failure")?.remove();
});

for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ target, detail: { xhr } }) => {
    if (target.closest("[data-background]")) return;
    const message = explain(xhr.status, xhr.getResponseHeader("Content-Type"), xhr.responseText);
    // A form may have several panels, and a closed one would hide the reason.
    const slots = (target.closest(".panel") ?? target.closest("form"))?.querySelectorAll("[data-failure]") ?? [];
    const slot = [...slots].find((each) => each.parentElement.checkVisibility());
    if (slot) {
      slot.textContent = message;
      slot.hidden = false;
    } else if (xhr.status !== 401) {
      toast(message, { tone: "bad", id: "failure" });
    }
    if (xhr.status === 401) askToLogIn();
  });
}

document.addEventListener("logged-in", () => {
  const dialog = document.getElementById("log-in-again");
  dialog.querySelector("form").reset();
  dialog.close();
  for (const slot of document.querySelectorAll("[data-failure]")) slot.hidden = true;
  toast("You are logged in again. Send it once more.");
});

// A form that comes back to its own page adds no step for Back to undo.
document.addEventListener("htmx:beforeHistoryUpdate", ({ detail: { history, requestConfig } }) => {
  if (requestConfig?.verb !== "post") return;
  if (new URL(history.path, location).pathname === location.pathname) history.type = "replace";
  else scrollTo(0, 0);
});
