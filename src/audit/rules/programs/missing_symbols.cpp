#include <fmt/core.h>

#include "audit/program_groups.h"
#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

bool describes(const SymbolFile& file, const programs::SdkTraces& traces) {
  if (file.is_unknown) return true;
  if (!traces.symbol_tables.empty()) {
    return llvm::any_of(traces.symbol_tables,
                        [&](const std::string& ending) { return file.name.ends_with(ending); });
  }
  return !file.name.ends_with(programs::kSymbolTableEnding) &&
         (file.build_id.empty() || traces.build_id.empty() || file.build_id == traces.build_id);
}

void check(const Facts& facts, const Project& project, Findings& findings) {
  ProgramGroup with_tables;
  ProgramGroup native;
  bool has_native_symbols = false;
  for (const ProgramFacts& program : project.programs.all) {
    if (!program.traces.has_coverage) continue;
    const bool is_native = program.traces.symbol_tables.empty();
    // They may be in the configuration image.
    if (llvm::any_of(facts.projects, [&](const Project& any) {
          return llvm::any_of(any.programs.symbols, [&](const SymbolFile& file) {
            return describes(file, program.traces);
          });
        })) {
      has_native_symbols = has_native_symbols || is_native;
    } else {
      (is_native ? native : with_tables).push_back(&program);
    }
  }
  // A build instruments its side tools too, and whoever chose the symbols left those out.
  std::erase_if(native, [&](const ProgramFacts* program) {
    return has_native_symbols && program->start == ProgramFacts::Start::kUnknown;
  });
  const auto message = [](const ProgramGroup& group) {
    return fmt::format("{} {} instrumented, but /symbols has nothing for {}", names_of(group),
                       group.size() == 1 ? "is" : "are", group.size() == 1 ? "it" : "them");
  };
  if (!with_tables.empty()) {
    findings.push_back(
        {.place = {with_tables.front()->location},
         .message = message(with_tables),
         .help = fmt::format("Copy the instrumentor's folder `symbols`, which holds *{}, to "
                             "/symbols in the last stage.",
                             *with_tables.front()->traces.symbol_tables.begin()),
         .subjects = subjects_of(with_tables)});
  }
  if (native.empty()) return;
  std::string line = "RUN mkdir -p /symbols && ln -sf";
  for (const ProgramFacts* program : native) line += ' ' + shell_word(program->path);
  findings.push_back({.place = {native.front()->location},
                      .message = message(native),
                      .help = "Link the unstripped program there, or copy its debug file:",
                      .paste = {line + " /symbols/"},
                      .paste_into = PasteInto::kDockerfileAsRoot,
                      .subjects = subjects_of(native)});
}

}  // namespace

constinit const Rule kMissingSymbols = {
    .id = "missing-symbols",
    .severity = Severity::kWarning,
    .topic = Topic::kPrograms,
    .suppression = Suppression::kNever,
    .about = About::kProgram,
    .summary = "An instrumented program has nothing in /symbols",
    .why =
        "The platform needs the symbols to tell which source lines the program's coverage stands "
        "for. A multi-stage build easily leaves them behind.",
    .details =
        "A Go program names its `.sym.tsv` table. For C, C++ and Rust, a file in /symbols must "
        "have the program's build ID, if both have one. Links count, and so does /symbols in any "
        "other image that is audited along.",
    .example_language = "dockerfile",
    .bad = "COPY --from=build /instrumented/customer/bin/server /server",
    .good =
        "COPY --from=build /instrumented/customer/bin/server /server\n"
        "COPY --from=build /instrumented/symbols /symbols",
    .check = check,
};

}  // namespace assertcat::audit
