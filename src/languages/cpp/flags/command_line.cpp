#include "languages/cpp/flags/command_line.h"

#include <utility>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "support/text.h"

namespace assertcat::cpp {
namespace {

// LLVM has no splitter that follows the shell's rules for a backslash.
std::vector<std::string> split_as_shell(llvm::StringRef line) {
  std::vector<std::string> words;
  char quote = 0;
  bool in_word = false;
  while (!line.empty()) {
    if (quote != '\'' && line.consume_front("\\\n")) continue;
    char c = line.front();
    line = line.drop_front();
    if (quote == 0 && llvm::isSpace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    if (c == '\\' && !line.empty() &&
        (quote == 0 || (quote == '"' && line.find_first_of("$`\"\\") == 0))) {
      c = line.front();
      line = line.drop_front();
      // CMake leaves in the second "$" that is meant for Make or Ninja.
      if (c == '$') line.consume_front("$");
    }
    words.back() += c;
  }
  return words;
}

}  // namespace

std::vector<std::string> split_words(std::string_view line, Quoting quoting) {
  if (quoting == Quoting::kShell) return split_as_shell(line);
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*, 64> words;
  if (quoting == Quoting::kWindows) {
    llvm::cl::TokenizeWindowsCommandLine(without_bom(line), saver, words);
  } else {
    llvm::cl::TokenizeGNUCommandLine(without_bom(line), saver, words);
  }
  return {words.begin(), words.end()};
}

}  // namespace assertcat::cpp
