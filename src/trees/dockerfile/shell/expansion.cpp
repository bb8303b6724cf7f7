// From the text of a command to its words: variables, braces and wildcards.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "trees/dockerfile/shell/builtins.h"
#include "trees/dockerfile/shell/interpreter.h"

namespace assertcat::dockerfile::shell {

void Interpreter::set_parameters(Words words) {
  for (size_t index = 0; index < 10; ++index) {
    state_.variables.values[std::to_string(index)] = index < words.size() ? words[index]
                                                     : words.empty()      ? std::string{kAnyText}
                                                                          : "";
  }
}

void Interpreter::assign(Node assignment, Variables& variables) {
  const Node value = assignment.field("value");
  const bool is_plain = !value.is("array") && assignment.children_and_tokens()[1].is("=");
  std::string text = is_plain ? expander().word(value.text()) : std::string{kAnyText};
  variables.values[std::string(assignment.field("name").text())] = std::move(text);
}

Expander Interpreter::expander() {
  state_.variables.values["PWD"] = state_.folder;
  return {state_.variables, [this](std::string_view script) {
            const llvm::SaveAndRestore restore(state_);
            return llvm::StringRef(capture([&] { run_text(script); })).rtrim('\n').str();
          }};
}

std::vector<std::string> Interpreter::expand(std::span<const Node> parts) {
  std::vector<std::string> words;
  for (size_t index = 0; index < parts.size(); ++index) {
    std::string text(parts[index].text());
    while (index + 1 < parts.size() && parts[index].end() == parts[index + 1].begin()) {
      text += parts[++index].text();
    }
    if (text == "~" || text.starts_with("~/")) text.replace(0, 1, "${HOME}");
    std::vector<std::string> choices = expand_braces(text);
    // Whether /bin/sh expands them depends on the base image.
    if (choices.size() > 1 && !state_.is_bash)
      choices = {text.substr(0, text.find('{')) + kAnyText};
    for (const std::string& choice : choices) {
      for (const Field& field : expander().fields(choice)) add_matches(field, words);
    }
  }
  return words;
}

void Interpreter::add_matches(const Field& field, std::vector<std::string>& words) const {
  const std::string pattern = join_path(state_.folder, field.pattern);
  if (field.pattern.empty() || !is_known(pattern)) {
    words.push_back(field.text);
    return;
  }
  const FileTree::Matches matches = stage_.files.glob(pattern, FileTree::Wildcards::kShell);
  const bool is_relative = !field.pattern.starts_with('/');
  for (const std::string& path : matches.paths) {
    words.push_back(llvm::StringRef(path).substr(is_relative ? state_.folder.size() : 0).str());
    if (is_relative && words.back().starts_with('/')) words.back().erase(0, 1);
    if (field.pattern.ends_with('/')) words.back() += '/';
  }
  if (matches.more.step == nullptr) {
    if (matches.paths.empty()) words.push_back(field.text);
  } else if (matches.paths.empty() || matches.more.reaches_anything()) {
    // One more word stands for the matches that the plan does not have.
    const size_t wildcard = field.text.find_first_of("*?[");
    const std::string_view last = file_name_of(field.text);
    words.push_back("./" + field.text.substr(0, wildcard) + kUnlistedName);
    if (!is_relative) words.back().erase(0, 2);
    if (last.find_first_of("*?[") == std::string::npos) words.back() += '/' + std::string(last);
  }
}

}  // namespace assertcat::dockerfile::shell
