#include "trees/shebang.h"

#include <algorithm>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include "trees/path.h"

namespace assertcat {
namespace {

using Words = llvm::SmallVector<llvm::StringRef>;

// The command that the line asks for, without `env`, its options and its variables.
Words command_words(const Shebang& shebang) {
  Words words;
  if (!shebang.uses_env()) words.push_back(llvm::StringRef(shebang.interpreter).rtrim('\r'));
  llvm::SplitString(shebang.argument, words, " \t\r");
  while (shebang.uses_env() && !words.empty()) {
    llvm::StringRef& word = words.front();
    if ((word.consume_front("-S") || word.consume_front("--split-string=")) && !word.empty()) {
      continue;
    }
    if (!word.empty() && !word.starts_with("-") && !word.contains('=')) break;
    const bool takes_value = word == "-u" || word == "-C" || word == "--unset" || word == "--chdir";
    words.erase(words.begin(), words.begin() + (takes_value && words.size() > 1 ? 2 : 1));
  }
  return words;
}

// python, python3.13t, pypy3 and the like.
bool names_python(llvm::StringRef word) {
  llvm::StringRef name = file_name_of(word.trim("\"'"));
  return (name.consume_front("python") || name.consume_front("pypy") ||
          name.consume_front("platform-python")) &&
         (name.empty() || llvm::isDigit(name.front()));
}

}  // namespace

bool Shebang::uses_env() const { return file_name_of(interpreter) == "env"; }

std::string Shebang::program() const {
  const Words words = command_words(*this);
  return words.empty() ? "" : words.front().str();
}

bool Shebang::runs_python() const {
  const Words words = command_words(*this);
  if (words.empty()) return false;
  const std::string_view name = file_name_of(words.front());
  const bool is_runner = name == "uv" || name == "pipx" || name == "hatch" || name == "pdm";
  return (is_runner && llvm::is_contained(words, "run")) || llvm::any_of(words, names_python);
}

std::optional<Shebang> parse_shebang(std::string_view head) {
  llvm::StringRef line = head.substr(0, head.find('\n'));
  if (!line.consume_front("#!")) return std::nullopt;
  line = line.trim(" \t");
  const size_t gap = line.find_first_of(" \t");
  return Shebang{line.substr(0, gap).str(), line.substr(gap).ltrim(" \t").str()};
}

bool is_posix_shell(std::string_view program) {
  return llvm::is_contained({"sh", "bash", "dash", "ash"}, file_name_of(program));
}

}  // namespace assertcat
