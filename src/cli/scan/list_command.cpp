#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "audit/rules/rules.h"
#include "cli/scan/analysis.h"
#include "languages/registry.h"
#include "output/scan/list_output.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (const Assertion& assertion : sdk_assertions()) {
    if (!llvm::is_contained(names, name_of(assertion.kind)))
      names.emplace_back(name_of(assertion.kind));
  }
  return names;
}

std::vector<std::string> language_names() {
  std::vector<std::string> names;
  for (const Language* language : all_languages()) {
    if (language->is_read()) names.emplace_back(language->name);
  }
  return names;
}

// An empty list allows everything.
struct Filters {
  std::vector<std::string> kinds, languages, texts;

  static bool allows(std::span<const std::string> names, std::string_view name) {
    return names.empty() || llvm::is_contained(names, name);
  }

  [[nodiscard]] bool matches(llvm::StringRef message, Kind kind) const {
    const auto is_in_message = [&](const std::string& text) {
      return message.contains_insensitive(text);
    };
    return allows(kinds, name_of(kind)) && (texts.empty() || llvm::any_of(texts, is_in_message));
  }

  [[nodiscard]] bool keep(const Site& site) const {
    return allows(languages, site.language->name) && matches(site.message, site.kind);
  }

  [[nodiscard]] bool keep(const UnresolvedSite& site) const {
    if (!allows(languages, site.language->name)) return false;
    if (!site.possible.empty()) {
      return llvm::any_of(site.possible, [&](const PossibleMessage& each) {
        return matches(each.message, each.kind);
      });
    }
    // What is not known might match.
    const Assertion* assertion = site.language->spellings.find(site.call);
    return assertion == nullptr || allows(kinds, name_of(assertion->kind));
  }
};

class ListCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "list",
                .summary = "List every assertion, and the calls whose message cannot be known",
                .examples =
                    "  assertcat list src/\n"
                    "  assertcat list . --kind sometimes,reachable --language go --match leader\n"
                    "  assertcat list . -p build --format json"};
    input_.add_tree_options(usage);
    usage.options.insert(
        usage.options.end(),
        {
            {"--kind", "KIND,...", "Show only these kinds", &filters_.kinds, kind_names()},
            {"--language", "LANGUAGE,...", "Show only these languages", &filters_.languages,
             language_names()},
            {"--match", "TEXT", "Show only messages with this text, in any case (repeatable)",
             &filters_.texts},
        });
    input_.add_scan_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    input_.recognize_images();
    Analysis& analysis = analysis_.emplace(input_, Extent::kCatalog, context);
    audit::Rules rules = gap_rules();
    rules.insert(rules.end(), {&audit::kNotRead, &audit::kBadCall});
    audit::Findings findings = analysis.apply(rules);
    lower_to_warnings(findings);
    print_findings(context, std::move(findings));
    analysis.print_notes();
    analysis.note_inactive_sites();

    Catalog& catalog = catalog_ = analysis.take_catalog();
    const auto is_hidden = [&](const auto& site) { return !filters_.keep(site); };
    const size_t hidden =
        std::erase_if(catalog.sites, is_hidden) + std::erase_if(catalog.unresolved, is_hidden);
    if (hidden > 0) context.note(fmt::format("the filters hide {}", counted(hidden, "assertion")));
    if (context.options.format == "json") {
      print_list_json(context.out.stream, catalog);
    } else {
      print_list_table(context.out, catalog);
    }
    return ExitCode::kDone;
  }

 private:
  Input input_;
  Filters filters_;
  // Members, so that no time goes to freeing them.
  std::optional<Analysis> analysis_;
  Catalog catalog_;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace assertcat::cli
