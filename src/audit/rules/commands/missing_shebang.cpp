#include <llvm/ADT/StringRef.h>

#include "audit/rules/rules.h"
#include "source/source_text.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

Finding diagnose(const CommandFacts& facts) {
  const llvm::StringRef text = facts.text;
  if (text.empty())
    return {.message = "the command is an empty file", .help = "Write it, or remove it."};
  if (without_bom(text).starts_with("#!")) {
    return {.message = "a byte order mark stands before the #!",
            .help = "Save the file as UTF-8 without one."};
  }
  if (looks_like_utf16(text)) {
    return {.message = "the script is saved as UTF-16",
            .help = "Save it as UTF-8, without a byte order mark."};
  }
  if (text.contains('\0')) {
    return {.message = "the command is a binary file, but no Linux program",
            .help = "Build it for Linux, or start it from a script."};
  }
  if (text.starts_with("#\\!")) {
    return {.message = "a backslash stands between # and !",
            .help = "Remove the backslash. A shell may have added it when the file was written."};
  }
  if (text.ltrim().starts_with("#!") || text.contains("\n#!")) {
    return {.message = "the #! is not at the very start of the file",
            .help = "Remove what stands before it."};
  }
  const bool is_python = facts.command.name.ends_with(".py") || text.contains("import ");
  return {.message = "the script does not start with #!",
          .help = "Make this its first line:",
          .paste = {is_python ? "#!/usr/bin/env python3" : "#!/bin/sh"}};
}

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  for (const CommandFacts& facts : project.commands) {
    if (!facts.read_error.empty() || facts.shebang || facts.text.starts_with(kElfMagic)) continue;
    findings.push_back(diagnose(facts));
    findings.back().place.location = {.file = facts.command.path, .line = 1};
  }
}

}  // namespace

constinit const Rule kMissingShebang = {
    .id = "missing-shebang",
    .severity = Severity::kError,
    .topic = Topic::kCommands,
    .suppression = Suppression::kInTheFile,
    .premise = Premise::kContent,
    .summary = "A test command is neither a Linux program nor a script that starts with `#!`",
    .why =
        "The platform starts the file itself, not through a shell. Linux runs a script only if its "
        "first two bytes are `#!`.",
    .details =
        "The message names a byte order mark, an escaped `!`, or anything else that comes first.",
    .example_language = "dockerfile",
    .bad = "RUN echo '#\\!/bin/sh' > first_setup.sh",
    .good = "RUN echo '#!/bin/sh' > first_setup.sh",
    .check = check,
};

}  // namespace assertcat::audit
