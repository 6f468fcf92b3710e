// A result that a form brings back may lie out of sight, and a file too large need not be sent to learn so.
htmx.onLoad((element) => {
  const result = element.querySelector?.("[data-reveal]");
  if (!result) return;
  const { top, height } = result.getBoundingClientRect();
  if (top < 0 || top + Math.min(height, innerHeight / 2) > innerHeight) result.scrollIntoView({ block: "start" });
  if (result.matches("[tabindex]")) result.focus({ preventScroll: true });
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-max-bytes]")) return;
  const { maxBytes, tooLarge, maxFiles, tooMany } = target.dataset;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > Number(maxBytes) ? tooLarge : target.files.length > Number(maxFiles) ? tooMany : "");
  target.reportValidity();
});
