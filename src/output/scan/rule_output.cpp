#include "output/scan/rule_output.h"

#include <array>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/scan/wrap.h"
#include "support/json_writer.h"

namespace assertcat {
namespace {

using audit::Rule;

std::string_view title_of(audit::Topic topic) {
  constexpr std::array kTitles = {"The catalog",   "Assertions",
                                  "Test commands", "Programs and their Python",
                                  "Compose files", "Changes since a baseline"};
  return kTitles[static_cast<size_t>(topic)];
}

// Calls `start_topic` before the first rule of each topic.
void for_each_rule(llvm::function_ref<void(std::string_view title)> start_topic,
                   llvm::function_ref<void(const Rule&)> visit) {
  const Rule* previous = nullptr;
  for (const Rule* rule : audit::all_rules()) {
    if (previous == nullptr || previous->topic != rule->topic) start_topic(title_of(rule->topic));
    visit(*rule);
    previous = rule;
  }
}

void for_each_example(
    const Rule& rule,
    llvm::function_ref<void(std::string_view label, std::string_view code)> visit) {
  visit("Reported:", rule.bad);
  if (!rule.good.empty()) visit("Instead:", rule.good);
}

}  // namespace

void print_rule_table(const Terminal& out) {
  for_each_rule(
      [&](std::string_view title) { out.stream << out.paint(Paint::kBold, title) << '\n'; },
      [&](const Rule& rule) {
        out.stream << fmt::format("  {} {:<7}  {}\n",
                                  out.paint(Paint::kCyan, fmt::format("{:<26}", rule.id)),
                                  name_of(rule.severity), rule.summary);
      });
  out.stream << "\n`assertcat explain RULE` says more.\n";
}

void print_rule(const Terminal& out, const Rule& rule) {
  out.stream << fmt::format("{} ({}): {}\n\n{}\n{}", out.paint(Paint::kBold, rule.id),
                            name_of(rule.severity), rule.summary, wrap(rule.why),
                            wrap(rule.details));
  for_each_example(rule, [&](std::string_view label, std::string_view code) {
    out.stream << '\n' << out.paint(Paint::kCyan, label) << '\n';
    for (const llvm::StringRef line : llvm::split(code, '\n')) out.stream << "    " << line << '\n';
  });
}

void print_rules_json(llvm::raw_ostream& out, const audit::Rules& rules) {
  JsonWriter json(out);
  json.object([&] {
    json.attributeArray("rules", [&] {
      for (const Rule* rule : rules) {
        json.object([&] {
          write_text(json, "rule", rule->id);
          write_text(json, "severity", name_of(rule->severity));
          write_text(json, "summary", rule->summary);
          write_text(json, "why", rule->why);
          write_text(json, "details", rule->details);
          write_text(json, "bad", rule->bad);
          write_text(json, "good", rule->good);
        });
      }
    });
  });
  out << '\n';
}

std::string rule_as_markdown(const Rule& rule) {
  std::string text = fmt::format("{} ({}).\n\n{}\n{}", rule.summary, name_of(rule.severity),
                                 wrap(rule.why), wrap(rule.details));
  for_each_example(rule, [&](std::string_view label, std::string_view code) {
    text += fmt::format("\n{}\n\n```{}\n{}\n```\n", label, rule.example_language, code);
  });
  return text;
}

void print_rules_page(llvm::raw_ostream& out) {
  out << "# Rules\n\n"
         "<!-- Written by `assertcat explain --format markdown`, from src/audit/rules/. -->\n\n"
         "What [`assertcat audit`](audit.md) reports. `assertcat explain RULE` prints the same "
         "text.\n\n"
         "| Rule | Severity | When |\n| --- | --- | --- |\n";
  for (const Rule* rule : audit::all_rules()) {
    out << fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", rule->id, name_of(rule->severity),
                       rule->summary);
  }
  for_each_rule([&](std::string_view title) { out << "\n## " << title << '\n'; },
                [&](const Rule& rule) {
                  out << "\n### " << rule.id << "\n\n" << rule_as_markdown(rule);
                });
}

}  // namespace assertcat
