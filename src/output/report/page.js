const all = selector => [...document.querySelectorAll(selector)];
const [search, kind, nothing] = ["search", "kind", "nothing"].map(id => all("#" + id)[0]);
const withText = element => [element, element.textContent.toLowerCase()];
const properties = all(".property").map(withText);
const timelines = all(".timeline");
let shown = "property";
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const [row, text] of properties) {
    row.hidden = !row.classList.contains(shown) || !words.every(word => text.includes(word)) ||
        (kind.value !== "" && kind.value !== row.dataset.kind);
  }
  nothing.hidden = properties.some(([row]) => !row.hidden);
  for (const timeline of timelines) {
    timeline.hidden = ["pass", "fail"].includes(shown) && !timeline.classList.contains(shown);
  }
}
for (const button of all("nav button")) {
  button.addEventListener("click", () => {
    shown = button.value;
    for (const other of all("nav button")) other.setAttribute("aria-pressed", other === button);
    filter();
  });
}
search.addEventListener("input", filter);
kind.addEventListener("change", filter);
filter();
