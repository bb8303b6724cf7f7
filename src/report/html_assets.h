// The style and the script of the HTML report. No text of the user's ever goes into them.
#pragma once

#include <string_view>

namespace assertcat::report {

inline constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --text: #1c2128; --dim: #59636e;
  --line: #d8dee4; --pass: #1a7f37; --fail: #cf222e; --warn: #9a6700; --accent: #2f6fdb;
  --label: 230px; }
@media (prefers-color-scheme: dark) { :root { --page: #0d1117; --card: #161b22; --text: #e6edf3;
  --dim: #9198a1; --line: #30363d; --pass: #3fb950; --fail: #ff6a63; --warn: #d29922;
  --accent: #539bf5; } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 24px; max-width: 1160px; background: var(--page);
  color: var(--text); font: 14px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 24px; color: var(--tone); }
h2 { margin: 24px 0 6px; font-size: 17px; }
h3 { margin: 0 0 8px; font-size: 14px; }
p { margin: 4px 0; overflow-wrap: anywhere; }
pre, dd, .lane b { font: 12.5px/1.5 ui-monospace, monospace; }
pre, dd { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
small, dt, .dim, .timeline summary { color: var(--dim); font-size: 12.5px; font-weight: 400; }
.pass { --tone: var(--pass); }
.fail { --tone: var(--fail); }
.warning { color: var(--warn); }
.verdict { flex: none; display: inline-block; width: 44px; border-radius: 4px; text-align: center;
  background: var(--tone); color: var(--card); font-size: 11px; font-weight: 700;
  line-height: 19px; text-transform: uppercase; }
nav { position: sticky; top: 0; z-index: 5; display: flex; flex-wrap: wrap; gap: 6px;
  padding: 12px 0; background: var(--page); }
nav > * { padding: 5px 11px; border: 1px solid var(--line); border-radius: 6px;
  background: var(--card); color: inherit; font: inherit; }
nav input { flex: 1 1 200px; }
button, summary { cursor: pointer; }
button[aria-pressed=true] { background: var(--text); color: var(--card); }
#properties, .timeline { border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); }
#properties { overflow: hidden; }
.property { margin-top: -1px; border-top: 1px solid var(--line); }
.property summary { display: flex; gap: 10px; align-items: baseline; padding: 6px 12px; }
.property summary:hover { background: var(--page); }
.message { flex: 1; white-space: pre-wrap; overflow-wrap: anywhere; }
.fail .message { font-weight: 600; }
.kind { flex: none; width: 150px; text-align: right; }
dl { display: grid; grid-template-columns: 54px 1fr; gap: 1px 10px; margin: 0;
  padding: 0 12px 10px 2px; }
dt { text-align: right; }
#nothing { padding: 12px; }
.timeline { margin: 10px 0; padding: 12px; }
.lanes { position: relative; }
.lane { display: flex; border-bottom: 1px solid var(--line); }
.lane b { flex: none; width: var(--label); padding-right: 8px; align-self: center;
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.lane div { position: relative; flex: 1; height: calc(var(--rows) * 12px + 10px);
  pointer-events: none; }
i { display: inline-block; width: 16px; height: 10px; border-radius: 2px; }
.lanes i { position: absolute; top: calc(var(--row) * 12px + 6px); min-width: 2px;
  pointer-events: auto; }
.bands { position: absolute; inset: 0 0 0 var(--label); }
.bands i { top: 0; height: 100%; border-radius: 0; }
.axis { border: 0; }
.axis div { height: 20px; }
.axis span { position: absolute; padding-left: 3px; border-left: 1px solid var(--line);
  color: var(--dim); font-size: 11px; white-space: nowrap; }
.legend span { margin-right: 14px; white-space: nowrap; }
i.command { background: var(--accent); box-shadow: -1px 0 var(--card); }
i.stopped { background: #8c959f; }
i.failed { background: var(--fail); z-index: 1; }
i.service { background: #8fbf9f; }
i.kill { background: repeating-linear-gradient(135deg, var(--text) 0 2px, var(--card) 2px 4px); }
i.pause { background: #e8a317; z-index: 1; }
i.network { background: #a371f7; }
i.quiet { background: #2da44e30; }
i.waiting { background: #8c959f30; }
i.violation { width: 10px; background: var(--fail); outline: 1.5px solid var(--card);
  rotate: 45deg; z-index: 2; }
.lanes i.violation { top: calc(50% - 5px); margin-left: -5px; }
@media (max-width: 700px) { :root { --label: 110px; } body { padding: 12px; }
  .property summary .dim { display: none; } }
)css";

inline constexpr std::string_view kPageScript = R"js(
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
)js";

}  // namespace assertcat::report
