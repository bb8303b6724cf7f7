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

ProceduralMacros find_procedural_macros(const std::vector<File*>& files,
                                        const Suspects& asserting) {
  Suspects writers;
  ProceduralMacros macros;
  for (File* file : files) {
    const Tokens tokens = file->lexed.tokens;
    for (size_t index = 0; index + 2 < tokens.size(); ++index) {
      const Token& token = tokens[index];
      // The name may be filled in, as in `antithesis_sdk::#name!`.
      const bool asserts = token.is(kSdkCrate)
                               ? tokens[index + 2].is("#")
                               : (tokens[index + 1].is("!") || token.is(kRawFunction)) &&
                                     asserting.contains(token.text());
      if (!asserts) continue;
      writers.add(token.text());
      if (macros.assertion.line == 0) macros.assertion = file->location_of(token.text());
    }
  }
  if (writers.names().empty()) return macros;
  std::vector<Exported> exported;
  for (const File* file : files) find_functions(file->lexed.tokens, writers, exported);
  for (const auto& [macro, function] : exported) {
    if (writers.contains(function)) macros.names.push_back(macro);
  }
  return macros;
}

void collect_procedural_macros(Program& program, Crate& crate) {
  program.files.open(crate.package->library()->path);
  const std::vector<File*> files = program.files.of_procedural(*crate.package);
  for (File* file : files) file->is_in_crate = true;
  const ProceduralMacros macros = find_procedural_macros(files, program.asserting);
  for (const StringRef name : macros.names) {
    Program::Procedural& procedural = program.procedurals[&crate];
    procedural.assertion = macros.assertion;
    procedural.is_used[name] = false;
    program.asserting.add(name);
    program.names.bind(crate.root, name, {{Meaning::Type::kProcedural, name, crate.root}});
  }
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
