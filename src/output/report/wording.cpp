#include "output/report/wording.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include "support/text.h"

namespace assertcat::report {
namespace {

std::string map_lines(llvm::StringRef text, std::string (*map)(std::string_view)) {
  std::vector<std::string> lines;
  for (const llvm::StringRef line : llvm::split(text.rtrim('\n'), '\n')) lines.push_back(map(line));
  return llvm::join(lines, "\n");
}

}  // namespace

std::string headline(const Report& report) {
  const std::string all = counted(report.properties.size(), "property", "properties");
  if (report.failures() > 0) return fmt::format("{} of {} failed", report.failures(), all);
  return fmt::format("{} passed", all);
}

std::string extent(const Report& report) {
  if (report.runs.empty()) return counted(report.log_count, "log");
  size_t timelines = 0;
  size_t commands = 0;
  size_t faults = 0;
  std::vector<std::string> seeds;
  for (const RunRecord& run : report.runs) {
    seeds.push_back(std::to_string(run.seed));
    timelines += run.timelines.size();
    for (const TimelineRecord& timeline : run.timelines) {
      for (const Span& span : timeline.spans) {
        commands += span.type == Span::Type::kCommand ? 1 : 0;
        faults += span.is_fault() ? 1 : 0;
      }
    }
  }
  return fmt::format("{}, {}, {}, {} {}", counted(timelines, "timeline"),
                     counted(commands, "command"), counted(faults, "fault"),
                     seeds.size() > 1 ? "seeds" : "seed", llvm::join(seeds, " "));
}

std::string where(const Property& property) {
  const auto& [location, function] = property.place;
  if (location.file.empty()) return "";
  return to_string(location) + (function.empty() ? "" : " in " + function);
}

std::vector<std::pair<std::string_view, std::string>> facts_of(const Property& property) {
  std::vector<std::pair<std::string_view, std::string>> facts;
  const auto add = [&](std::string_view label, std::string text) {
    if (!text.empty()) facts.emplace_back(label, std::move(text));
  };
  add("at", printable(where(property)));
  add("why", printable(property.reason));
  if (!property.is_declared) add("note", std::string(kUndeclared));
  if (property.example) {
    add("details", printable(property.example->details));
    add("output", map_lines(property.example->output, printable));
    add("from", printable(property.example->origin));
  }
  add("repeat", printable(property.repeat));
  return facts;
}

std::string markup(std::string_view text) {
  std::string plain = printable(text);
  // XML has no way to write U+FFFE and U+FFFF.
  for (size_t at = 0; (at = plain.find("\xEF\xBF", at)) != plain.npos; at += 3) {
    if (plain[at + 2] == '\xBE' || plain[at + 2] == '\xBF') plain[at + 2] = '\xBD';
  }
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(plain, stream);
  return escaped;
}

std::string markup_lines(std::string_view text) { return map_lines(text, markup); }

}  // namespace assertcat::report
