#include "trees/dockerfile/shell/builtins.h"

#include <llvm/ADT/StringExtras.h>

#include "support/text.h"

namespace assertcat::dockerfile {
namespace {

constexpr size_t kMaxAlternatives = 1024;

std::string echo(Words words) {
  const bool ends_line = words.empty() || words[0] != "-n";
  const std::string text = llvm::join(words.subspan(ends_line ? 0 : 1), " ");
  // Shells differ on backslashes and on the other options.
  if (contains(text, "\\") || text.starts_with('-')) return {kAnyText};
  return text + (ends_line ? "\n" : "");
}

std::string print_formatted(Words words) {
  if (words.empty() || words[0].size() * words.size() > kMaxDockerfileBytes) return {kAnyText};
  std::string text;
  size_t next = 1;
  do {
    for (llvm::StringRef rest = words[0]; !rest.empty();) {
      if (rest.consume_front("%s")) {
        if (next < words.size()) text += words[next++];
      } else if (rest.consume_front("\\n")) {
        text += '\n';
      } else {
        text += rest.front() == '%' || rest.front() == '\\' ? kAnyText : rest.front();
        rest = rest.drop_front();
      }
    }
  } while (next > 1 && next < words.size());
  return text;
}

}  // namespace

std::optional<std::string> output_of(const Process& process) {
  const std::string_view name = file_name_of(process.arguments.front());
  const Words words = process.arguments.subspan(1);
  if (name == "echo") return echo(words);
  if (name == "printf") return print_formatted(words);
  if (name == "pwd") return process.working_directory;
  if (name == "mktemp") return std::string("/tmp/") + kBaseText;
  if (name != "basename" && name != "dirname") return std::nullopt;
  if (words.empty() || words[0].starts_with('-')) return std::string{kAnyText};
  const llvm::StringRef path = llvm::StringRef(words[0]).rtrim('/');
  if (name == "dirname") {
    if (!is_known(path)) return words[0];
    return path.contains('/')          ? std::string(parent_of(path))
           : words[0].starts_with('/') ? "/"
                                       : ".";
  }
  llvm::StringRef last = file_name_of(path);
  if (words.size() > 1) last.consume_back(words[1]);
  return last.str();
}

std::optional<bool> evaluate_test(const Process& process, Words operands) {
  if (!llvm::all_of(operands, is_known)) return std::nullopt;
  if (operands.size() == 3 && llvm::is_contained({"=", "==", "!="}, operands[1])) {
    if (operands[2].find_first_of("*?[") != std::string::npos) return std::nullopt;
    return (operands[0] == operands[2]) == (operands[1] != "!=");
  }
  if (operands.size() > 1 && operands.size() < 5 && operands[0] == "!") {
    const std::optional<bool> result = evaluate_test(process, operands.subspan(1));
    return result ? std::optional(!*result) : std::nullopt;
  }
  if (operands.size() < 2) return !operands.empty() && !operands[0].empty();
  if (operands.size() > 2) return std::nullopt;
  const std::string& test = operands[0];
  if (test == "-n" || test == "-z") return operands[1].empty() == (test == "-z");
  const std::string path = process.path_of(operands[1]);
  const Lookup found = process.stage.files.look_up(path);
  if (!llvm::is_contained({"-e", "-f", "-d"}, test) || !is_known(path) ||
      found.uncertainty.step != nullptr || (found.entry && found.entry->is_opaque())) {
    return std::nullopt;
  }
  return found.entry && (test == "-e" || found.is_folder() == (test == "-d"));
}

Words without_wrappers(Words words, Variables& variables) {
  while (words.size() > 1 && !words[1].starts_with('-') &&
         llvm::is_contained({"env", "sudo", "exec", "command", "time", "nice", "busybox"},
                            file_name_of(words[0]))) {
    for (words = words.subspan(1); words.size() > 1 && contains(words[0], "=");
         words = words.subspan(1)) {
      const auto [name, value] = llvm::StringRef(words[0]).split('=');
      variables.values[name.str()] = value;
    }
  }
  return words;
}

std::vector<std::string> expand_braces(const std::string& word) {
  std::vector<std::string> done;
  std::vector<std::string> pending = {word};
  while (!pending.empty()) {
    if (done.size() + pending.size() > kMaxAlternatives) return {{kAnyText}};
    const std::string text = std::move(pending.back());
    pending.pop_back();
    char quote = 0;
    size_t open = std::string::npos;
    size_t at = 0;
    for (; at < text.size(); ++at) {
      const char c = text[at];
      if (c == '\\') {
        ++at;
      } else if (quote != 0 || c == '"' || c == '\'') {
        quote = quote == 0 ? c : quote == c ? '\0' : quote;
      } else if (c == '{') {
        open = at > 0 && text[at - 1] == '$' ? std::string::npos : at;
      } else if (c == '}' && open < at && text.find(',', open) < at) {
        break;
      }
    }
    if (at >= text.size()) {
      done.push_back(text);
      continue;
    }
    llvm::SmallVector<llvm::StringRef> choices;
    llvm::StringRef(text).slice(open + 1, at).split(choices, ',');
    for (const llvm::StringRef choice : llvm::reverse(choices)) {
      pending.push_back(text.substr(0, open) + choice.str() + text.substr(at + 1));
    }
  }
  return done;
}

}  // namespace assertcat::dockerfile
