const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const [search, kind, statusLine] = ["#search", "#kind", "#status"].flatMap(id => all(id));
const buttons = all("#filters button");
const properties = all(".property");
const timelines = all(".timeline");
let shown = "property";

// Only the user's own text is searched, and it is gathered on the first search.
const texts = new Map();
function matches(element, selector, terms) {
  if (terms.length === 0) return true;
  if (!texts.has(element)) {
    texts.set(element, all(selector, element).map(e => e.textContent).join("\n").toLowerCase());
  }
  return terms.every(term => texts.get(element).includes(term));
}

function filter() {
  const terms = search.value.toLowerCase().split(/\\?["“”]/)
      .flatMap((part, quoted) => quoted % 2 ? part : part.split(/\s+/)).filter(Boolean);
  const found = properties.filter(row => [row.dataset.kind, ""].includes(kind.value) &&
      matches(row, ".message, dl bdi", terms));
  for (const button of buttons) {
    button.setAttribute("aria-pressed", button.value === shown);
    button.lastChild.textContent = found.filter(row => row.classList.contains(button.value)).length;
  }
  const rows = new Set(found.filter(row => row.classList.contains(shown)));
  for (const row of properties) row.hidden = !rows.has(row);
  // A timeline stays if a property that is shown failed in it, or if it fits the filter itself.
  const struck = new Set([...rows].flatMap(row => row.dataset.timelines.split(" ")));
  for (const timeline of timelines) {
    timeline.hidden = !struck.has(timeline.id) && !(kind.value === "" &&
        (shown === "property" || timeline.classList.contains(shown)) &&
        matches(timeline, "bdi, .lane b, .out span", terms));
  }
  const count = (list, name) => list.length === 0 ? [] :
      `${list.filter(each => !each.hidden).length} of ${list.length} ${name}`;
  statusLine.textContent = shown === "property" && kind.value === "" && terms.length === 0 ? "" :
      `Showing ${[count(properties, "properties"), count(timelines, "timelines")].flat().join(" and ")}`;
}

// Each entry of the browser's history keeps its filter, so Back restores controls and rows together.
const remember = () => history.replaceState([shown, kind.value, search.value], "");
function setFilter(state) {
  [shown, kind.value, search.value] = state;
  filter();
}
for (const button of buttons) {
  button.addEventListener("click", () => { shown = button.value; filter(); remember(); });
}
for (const control of [search, kind]) {
  control.addEventListener("input", () => { filter(); remember(); });
}

// Faults and failures stay whichever sources are chosen.
function filterSources(view) {
  const chosen = all("fieldset :checked", view).map(box => box.value);
  view.classList.toggle("filtered", chosen.length > 0);
  view.classList.toggle("terse", !view.querySelector(".routine").checked);
  let afterGap = false;
  for (const line of all(view.matches(".terse") ? "li:not(.event)" : "li", view)) {
    const isGap = line.matches(".gap");
    line.hidden = isGap ? afterGap : chosen.length > 0 && !chosen.includes(line.dataset.source) &&
        !line.matches(".bad, .fault, .healed");
    if (!line.hidden) afterGap = isGap;
  }
}
function scrollToFailure(within) {
  for (const line of all(".focus", within)) {
    const list = line.parentElement;
    list.scrollTop = line.offsetTop + line.offsetHeight - list.clientHeight * 0.85;
  }
}
addEventListener("change", ({target}) => {
  const view = target.closest(".history");
  if (!view) return;
  filterSources(view);
  scrollToFailure(view);
});
addEventListener("toggle", ({target}) => {
  if (target.open && !target.querySelector("li:target")) scrollToFailure(target);
}, true);

// Shows what a link leads to, and marks the other lines of the same process.
function reveal() {
  const target = document.getElementById(location.hash.slice(1));
  for (const line of all(".same")) line.classList.remove("same");
  if (!target) return;
  if (target.closest(".timeline, .property")?.hidden) setFilter(["property", "", ""]);
  const view = target.closest(".history");
  if (view) {
    if (target.hidden) for (const box of all("fieldset :checked", view)) box.checked = false;
    if (target.matches(".event")) view.querySelector(".routine").checked = true;
    filterSources(view);
    target.closest("details").open = true;
    for (const name of all("li[id] > b", view)) {
      name.parentElement.classList.toggle("same", name.textContent === target.children[1].textContent);
    }
  }
  target.tabIndex = -1;
  target.focus({preventScroll: true});
  target.scrollIntoView({block: view ? "center" : "start"});
}
function arrive() {
  if (history.state) return setFilter(history.state);
  reveal();
  remember();
}
addEventListener("popstate", arrive);
scrollToFailure(all("#properties")[0]);
arrive();

addEventListener("click", async ({target}) => {
  if (!target.matches(".copy button")) return;
  const command = target.previousElementSibling;
  try {
    await navigator.clipboard.writeText(command.textContent);
    target.textContent = "Copied";
  } catch {
    // Browsers give no clipboard to a page that came over plain HTTP.
    getSelection().selectAllChildren(command);
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => { target.textContent = "Copy command"; }, 3000);
});
