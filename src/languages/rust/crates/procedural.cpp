#include "languages/rust/crates/procedural.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat::rust {
namespace {

constexpr size_t kNamesShown = 3;

struct Exported {
  StringRef macro;
  StringRef function;
};

// Adds each function and macro_rules, at any depth, to `writers`.
void find_functions(Tokens tokens, Suspects& writers, std::vector<Exported>& exported) {
  std::optional<StringRef> pending;  // after the attribute; a derive has a name of its own
  for (size_t index = 0; index < tokens.size(); ++index) {
    Cursor cursor(tokens.drop_front(index));
    const Token& token = cursor.next();
    if (token.is_any({"proc_macro", "proc_macro_attribute", "proc_macro_derive"}) && index > 0 &&
        tokens[index - 1].is_group('[')) {
      pending = Cursor(cursor.peek().inside()).peek().text();
    } else if (token.is("fn") || (token.is("macro_rules") && cursor.take("!"))) {
      if (!cursor.peek().is_word()) continue;
      const StringRef name = cursor.next().text();
      index += take_item_head(cursor).size();
      writers.define(name, cursor.peek().inside());
      if (pending) exported.push_back({pending->empty() ? name : *pending, name});
      pending.reset();
    }
  }
}

}  // namespace

void collect_procedural_macros(Program& program, Crate& crate) {
  Suspects writers;
  std::vector<Exported> exported;
  Program::Procedural procedural;
  program.files.open(crate.package->library()->path);
  for (auto& [path, file] : program.files.under(crate.package->folder)) {
    if (file.package != crate.package && file.source != nullptr) continue;
    file.is_in_crate = true;
    if (file.token_count == 0) continue;
    const std::vector<Token> tokens = lex(file.text).tokens;
    for (size_t index = 0; index + 2 < tokens.size(); ++index) {
      const Token& token = tokens[index];
      // The name may be filled in, as in `antithesis_sdk::#name!`.
      const bool asserts = token.is(kSdkCrate)
                               ? tokens[index + 2].is("#")
                               : program.asserting.contains(token.text()) &&
                                     (tokens[index + 1].is("!") || token.is(kRawFunction));
      if (!asserts) continue;
      writers.add(token.text());
      if (procedural.assertion.line == 0) procedural.assertion = file.location_of(token.text());
    }
    find_functions(tokens, writers, exported);
  }
  for (const auto& [macro, function] : exported) {
    if (!writers.contains(function)) continue;
    procedural.is_used[macro] = false;
    program.asserting.add(macro);
    program.names.bind(crate.root, macro, {{Meaning::Type::kProcedural, macro, crate.root}});
  }
  if (!procedural.is_used.empty()) program.procedurals[&crate] = std::move(procedural);
}

void report_procedural_macros(Program& program) {
  for (const auto& [crate, procedural] : program.procedurals) {
    std::vector<std::string> names;
    for (const auto& [name, is_used] : procedural.is_used) {
      if (is_used) names.push_back(fmt::format("`{}`", name.str()));
    }
    if (names.empty()) continue;
    const size_t total = names.size();
    names.resize(std::min(total, kNamesShown));
    program.catalog.observations.push_back(
        {procedural.assertion, Observation::Type::kNotRead,
         fmt::format("it writes assertions from {} that no [[wrapper]] in assertcat.toml "
                     "describes: {}{}",
                     counted(total, "procedural macro"), llvm::join(names, ", "),
                     total > kNamesShown ? fmt::format(" and {} more", total - kNamesShown) : "")});
  }
}

}  // namespace assertcat::rust
