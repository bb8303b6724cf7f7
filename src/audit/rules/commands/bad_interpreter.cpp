#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "audit/rules/rules.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

// Shells and Python read the blank as one more option letter. Perl and others split the word.
bool refuses_several_words(const Shebang& shebang) {
  const llvm::StringRef argument = shebang.argument;
  const size_t blank = argument.find_first_of(" \t");
  if (blank == llvm::StringRef::npos) return false;
  const std::string_view name = file_name_of(shebang.interpreter);
  if (is_posix_shell(name)) return true;
  // These options of Python's take the rest of the word as their value.
  return name.starts_with("python") && argument.find_first_of("WXcm") > blank;
}

std::optional<Finding> diagnose(const CommandFacts& facts, const Shebang& shebang) {
  const llvm::StringRef argument = shebang.argument;
  const bool splits = shebang.uses_env() &&
                      (argument.starts_with("--split-string") ||
                       (argument.starts_with("-") && argument.split(' ').first.contains('S')));
  // `env -S` drops the carriage return, and Python does not mind the others.
  if (contains(shebang.interpreter, "\r") ||
      (argument.contains('\r') && !(splits && shebang.runs_python()))) {
    return Finding{.message = "the #! line ends in a carriage return, as Windows saves it",
                   .help =
                       "Save the file with LF line endings. A line `* text=auto eol=lf` in "
                       ".gitattributes keeps them so."};
  }
  if (shebang.interpreter.empty() || (shebang.uses_env() && shebang.program().empty())) {
    return Finding{.message = "the #! line names no interpreter",
                   .help = "Name one, as in #!/bin/sh."};
  }
  if (!shebang.interpreter.starts_with('/')) {
    return Finding{
        .message = fmt::format("{} is no absolute path, and Linux does not search for it",
                               shebang.interpreter),
        .help = "Start the script with:",
        .paste = {contains(shebang.interpreter, "/")
                      ? fmt::format("#!/{} {}", shebang.interpreter, shebang.argument)
                      : "#!/usr/bin/env " + shebang.interpreter}};
  }
  if (shebang.uses_env() && !splits && argument.find_first_of(" \t") != llvm::StringRef::npos) {
    return Finding{.message = fmt::format("env gets {} as one word", in_quotes(argument)),
                   .help = "Have env split it:",
                   .paste = {fmt::format("#!{} -S {}", shebang.interpreter, shebang.argument)}};
  }
  if (refuses_several_words(shebang)) {
    return Finding{
        .message = fmt::format("{} gets {} as one word", shebang.interpreter, in_quotes(argument)),
        .help = "Set the options in the script, or have env split them:",
        .paste = {fmt::format("#!/usr/bin/env -S {} {}", shebang.interpreter, shebang.argument)}};
  }
  if (facts.why_no_interpreter.empty()) return std::nullopt;
  return Finding{.message = "the interpreter " + facts.why_no_interpreter,
                 .help = "Install it, or name one that is there."};
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    if (!facts.shebang) continue;
    if (std::optional<Finding> finding = diagnose(facts, *facts.shebang)) {
      finding->place.location = {.file = facts.command.path, .line = 1};
      findings.push_back(std::move(*finding));
    }
  }
}

}  // namespace

constinit const Rule kBadInterpreter = {
    .id = "bad-interpreter",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kContent,
    .summary = "A test command's `#!` line cannot work",
    .why =
        "Linux takes the first word of the line as a path, and all the rest as one argument. If "
        "that fails, the command never starts.",
    .details =
        "It reports a CRLF line ending, a path that is not absolute, and several words after a "
        "shell, Python, or `env` without `-S`. In an image it also checks that the interpreter "
        "exists; where the image's `PATH` is unknown, any `bin` folder will do.",
    .example_language = "sh",
    .bad = "#!/usr/bin/env python3 -u",
    .good = "#!/usr/bin/env -S python3 -u",
    .check = check,
};

}  // namespace assertcat::audit
