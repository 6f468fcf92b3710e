// htmx returns focus to an element with the same id. This covers the cases where there is none.
document.addEventListener("htmx:afterSettle", ({ target }) => {
  const invalid = target.querySelector?.('[aria-invalid="true"], [data-overtaken]');
  if (invalid) {
    invalid.focus();
  } else if (document.activeElement === document.body && !target.closest("[data-background], .count")) {
    const places = document.querySelectorAll(".row-link[aria-current], #detail");
    const place = [...places].find((element) => element.checkVisibility()) ?? document.querySelector("main");
    place.focus({ preventScroll: true });
  }
});
