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

// "2 of 8 timelines: 3, 7".
std::string timelines_text(const Incidents& incidents) {
  constexpr size_t kMaxNamed = 12;
  std::vector<std::string> names;
  for (const Incidents::Timeline& timeline : incidents.timelines) {
    if (names.size() == kMaxNamed) {
      names.emplace_back("…");
      break;
    }
    names.push_back(incidents.spans_runs
                        ? fmt::format("{} of seed {}", timeline.number, timeline.seed)
                        : std::to_string(timeline.number));
  }
  return fmt::format("{} of {}: {}", incidents.timelines.size(),
                     counted(incidents.out_of, "timeline"), llvm::join(names, ", "));
}

std::string time_text(const Incidents& incidents) {
  return fmt::format("{:.3f} s into timeline {}{}", incidents.time, incidents.timelines[0].number,
                     incidents.source.empty() ? "" : ", in " + printable(incidents.source));
}

std::string faults_text(const Incidents& incidents) {
  std::vector<std::string> lines;
  lines.reserve(incidents.faults.size());
  for (const Span& fault : incidents.faults) {
    lines.push_back(fmt::format("{:.3f} to {:.3f} s: {}{}", fault.start, fault.end,
                                printable(fault.fault_text()),
                                fault.end >= incidents.time ? " (in force)" : ""));
  }
  return lines.empty() ? "none before it" : llvm::join(lines, "\n");
}

}  // namespace

std::string_view verdict_of(const Property& property) {
  return property.is_waived ? "waived" : property.passed ? "pass" : "fail";
}

std::string headline(const Report& report) {
  const std::string all = counted(report.properties.size(), "property", "properties");
  const size_t waived = report.waived();
  const std::string rest = waived > 0 ? fmt::format(", {} waived", waived) : "";
  if (report.failures() > 0) return fmt::format("{} of {} failed{}", report.failures(), all, rest);
  return counted(report.properties.size() - waived, "property", "properties") + " passed" + rest;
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
  add("waiver", printable(property.waiver));
  if (!property.is_declared) add("note", std::string(kUndeclared));
  if (property.incidents) {
    add("failed", timelines_text(*property.incidents));
    add("time", time_text(*property.incidents));
    add("faults", faults_text(*property.incidents));
  }
  if (property.example) {
    add("details", printable(property.example->details));
    add("output", map_lines(property.example->output, printable));
    add("from", printable(property.example->origin));
  }
  if (property.incidents) add("history", printable(property.incidents->history));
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
