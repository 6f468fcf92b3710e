// Ticking rows for a bulk decision: one, a range with Shift, or all that are listed.
let anchor = null;

const boxes = (form) => [...form.elements].filter((box) => box.matches("[data-select]") && !box.closest("[hidden]"));

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("[data-select], [data-select-all]")) return;
  const { form, checked } = target;
  const all = boxes(form);
  if (target.matches("[data-select-all]")) {
    for (const box of all) box.checked = checked;
  } else if (shiftKey && all.includes(anchor)) {
    const [from, to] = [all.indexOf(anchor), all.indexOf(target)].sort((a, b) => a - b);
    for (const box of all.slice(from, to + 1)) box.checked = checked;
  }
  anchor = target;
  // Unticking any row ends "everything that matches", which would otherwise still include it.
  if (!checked && form.elements.everything) form.elements.everything.checked = false;
  describe(form);
});

// htmx would send the form that the browser itself leaves alone.
document.addEventListener("submit", (event) => {
  if (event.submitter?.formMethod === "dialog") event.stopPropagation();
}, true);

document.addEventListener("change", ({ target }) => {
  if (target.name === "everything") describe(target.form);
});

function describe(form) {
  const all = boxes(form);
  const everything = form.elements.everything;
  if (everything?.checked) for (const box of all) box.checked = true;
  const ticked = all.filter((box) => box.checked).length;
  const master = [...form.elements].find((box) => box.matches("[data-select-all]"));
  master.checked = ticked > 0 && ticked === all.length;
  master.indeterminate = ticked > 0 && ticked < all.length;
  const label = form.querySelector("[data-selected]");
  if (label) label.textContent = everything?.checked ? everything.dataset.total : ticked;
}

document.addEventListener("htmx:afterSettle", describeAll);
describeAll();

function describeAll() {
  for (const master of document.querySelectorAll("[data-select-all]")) describe(master.form);
}
