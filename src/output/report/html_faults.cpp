#include "output/report/html_faults.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/report/html_parts.h"

namespace assertcat::report {
namespace {

// Whatever its target, since the members of a cluster are alike.
std::string_view kind_of(const Span& fault) {
  if (fault.type == Span::Type::kKill) return "a service is killed";
  if (fault.type == Span::Type::kPause) return "a service is paused";
  if (fault.type == Span::Type::kThrottle) return "a service is throttled";
  switch (fault.effect.cut) {
    case Cut::kPair:
      return "two services are cut apart";
    case Cut::kOneWay:
      return "a link is cut one way";
    case Cut::kFromPeers:
      return "a service is cut off from its peers";
    case Cut::kGroups:
      return "services are split into groups";
    default:
      return "a port is cut off";
  }
}

// The timelines that had one kind of fault.
struct Row {
  std::string_view kind;
  std::set<const Trial*> before;
  std::set<const Trial*> in_force;
  std::set<const Trial*> harmless;
};

}  // namespace

std::string fault_html(const Span& fault) {
  const std::vector<Link>& links = fault.effect.links;
  if (links.empty()) return user_text(fault.fault_text());
  const bool is_one_way = fault.effect.cut == Cut::kOneWay;
  std::vector<std::string> names;
  for (const auto& [from, to] : std::span(links).first(links.size() / (is_one_way ? 1 : 2))) {
    names.push_back(user_text(from) + (is_one_way ? " → " : " ↔ ") + user_text(to));
  }
  return fmt::format(R"({} <span class="dim">(cuts only {}, {})</span>)",
                     user_text(fault.fault_text()), llvm::join(names, " and "),
                     is_one_way ? "one way" : "both ways");
}

std::string fault_table(std::span<const Trial> trials) {
  std::map<std::string_view, Row> by_kind;
  size_t failing = 0;
  for (const Trial& trial : trials) {
    failing += trial.failed_at ? 1 : 0;
    for (const Span& span : trial.timeline->spans) {
      if (!span.is_fault() || span.start > trial.failed_at.value_or(span.start)) continue;
      Row& row = by_kind.try_emplace(kind_of(span), Row{kind_of(span)}).first->second;
      (trial.failed_at ? row.before : row.harmless).insert(&trial);
      if (trial.failed_at && span.end >= *trial.failed_at) row.in_force.insert(&trial);
    }
  }
  std::vector<Row> rows;
  for (auto& [kind, row] : by_kind) {
    if (!row.before.empty()) rows.push_back(std::move(row));
  }
  if (rows.empty() || trials.size() < 2) return "";
  const size_t others = trials.size() - failing;
  // First what sets the failing timelines apart most.
  std::ranges::sort(rows, {}, [&](const Row& row) {
    const auto share = [](size_t part, size_t all) {
      return static_cast<double>(part) / static_cast<double>(std::max<size_t>(all, 1));
    };
    return std::pair(share(row.harmless.size(), others) -
                         share(row.before.size() + row.in_force.size(), failing),
                     row.kind);
  });
  std::string table = fmt::format(
      R"(<table><tr><th scope="col">Timelines in which…<th scope="col">before this failure)"
      R"(<th scope="col">right at this failure{})",
      others > 0 ? R"(<th scope="col">and it did not fail)" : "");
  for (const Row& row : rows) {
    table += fmt::format(R"(<tr><th scope="row">{0}<td>{1} of {3}<td>{2} of {3})", row.kind,
                         row.before.size(), row.in_force.size(), failing);
    if (others > 0) table += fmt::format("<td>{} of {}", row.harmless.size(), others);
  }
  return table + "</table>";
}

}  // namespace assertcat::report
