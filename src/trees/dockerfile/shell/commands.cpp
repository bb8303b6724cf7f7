// Starts one command: a builtin, a script or another program.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "support/text.h"
#include "trees/dockerfile/shell/builtins.h"
#include "trees/dockerfile/shell/interpreter.h"
#include "trees/shebang.h"

namespace assertcat::dockerfile::shell {

Status Interpreter::start(Words given) {
  if (given.empty()) return Status::kTrue;
  Variables environment = state_.variables;
  const Words words = without_wrappers(given, environment);
  const Process process{stage_, words, state_.folder, state_.is_certain};
  if (const std::optional<Status> status = run_builtin(process)) return *status;
  if (run_file_command(process)) return Status::kAssumedTrue;
  const RanCommand& command = stage_.commands.emplace_back(RanCommand{{words.begin(), words.end()},
                                                                      state_.folder,
                                                                      environment.values,
                                                                      stage_.step,
                                                                      state_.is_certain,
                                                                      stage_.files,
                                                                      stage_.base});
  stage_.history.commands.push_back(&command);
  const llvm::SaveAndRestore restore(state_);
  state_.variables = std::move(environment);
  if (is_posix_shell(words[0])) {
    start_shell(words);
  } else if (const auto text = contains(words[0], "/") ? script_at(words[0]) : std::nullopt;
             text && !llvm::is_contained({"gradlew", "mvnw"}, file_name_of(words[0]))) {
    run_program_text(*text, words);
  } else {
    print({run_other_program(process, command)});
  }
  const bool is_question =
      llvm::is_contained({"grep", "which", "type", "cmp", "id", "getent"}, file_name_of(words[0]));
  return is_question ? Status::kUnknown : Status::kAssumedTrue;
}

void Interpreter::run_program_text(const std::string& text, Words words) {
  const std::optional<Shebang> shebang = parse_shebang(text);
  if (!shebang || !is_posix_shell(shebang->program())) {
    give_up(stage_, fmt::format("it runs {}", words[0]));
    return;
  }
  state_.is_bash = shebang->program().ends_with("bash");
  set_parameters(words);
  run_text(text);
}

Status Interpreter::run_command(Node command, std::span<const Node> more_words) {
  if (command.field("name").text() == "test" && uses_a_default(command)) return Status::kUnknown;
  std::vector<Node> parts;
  std::optional<Variables> own;
  for (const Node child : command.children()) {
    if (child.is("variable_assignment")) {
      assign(child, own ? *own : own.emplace(state_.variables));
    } else if (!child.kind().ends_with("redirect")) {
      parts.push_back(child);
    }
  }
  llvm::append_range(parts, more_words);
  const std::vector<std::string> words = expand(parts);
  if (!own) return start(words);
  const llvm::SaveAndRestore restore(state_.variables, std::move(*own));
  return start(words);
}

std::optional<Status> Interpreter::run_builtin(const Process& process) {
  const std::string& name = process.arguments.front();
  const Words words = process.arguments.subspan(1);
  if (const auto function = functions_.find(name); function != functions_.end()) {
    call(function->second, process.arguments);
  } else if (const std::optional<std::string> output = output_of(process)) {
    print(*output);
  } else if (name == "cat" && words.empty()) {
    print(input_);
  } else if (name == "test" || name == "[") {
    return status_of(
        evaluate_test(process, words.first(words.size() - (name == "[" && !words.empty()))));
  } else if (name == "cd" || name == "pushd" || name == "popd") {
    const bool is_plain = words.size() == 1 && !words[0].starts_with('-');
    state_.folder = is_plain ? absolute_word(state_.folder, words[0]) : std::string{kAnyText};
    return Status::kAssumedTrue;
  } else if (llvm::is_contained({"exit", "return", "break", "continue"}, name)) {
    leave(name == "exit" || name == "return", !words.empty() && words[0] != "0" && name == "exit");
  } else if (name == "." || name == "source") {
    source(words);
  } else if (name == "read" || name == "shift" || name == "getopts") {
    for (const std::string& word : words) state_.variables.values[word] = {kAnyText};
    if (name == "shift") set_parameters({});
    return Status::kUnknown;
  } else if (name == "set" && llvm::is_contained(words, "--")) {
    set_parameters({});
  } else if (name == "command" || name == "false") {
    print({kBaseText});
    return name == "false" ? Status::kFalse : Status::kUnknown;
  } else if (!llvm::is_contained({"true", ":", "set", "shopt", "trap", "ulimit", "wait", "env"},
                                 name) ||
             (name == "env" && !words.empty())) {
    return std::nullopt;
  }
  return Status::kTrue;
}

void Interpreter::source(Words words) {
  if (words.empty()) return;
  if (const std::optional<std::string> text = script_at(words[0])) {
    run_text(*text);
    return;
  }
  // What sets up a toolchain or a virtual environment changes only variables.
  const std::string_view name = file_name_of(words[0]);
  if (!llvm::is_contained({"activate", "env", "os-release", "profile", ".bashrc", ".profile"},
                          name)) {
    give_up(stage_, fmt::format("it runs {}", name));
  }
}

void Interpreter::start_shell(Words words) {
  state_.is_bash = words[0].ends_with("bash");
  bool has_text = false;
  bool reads_input = false;
  for (words = words.subspan(1); !words.empty() && words[0].starts_with('-');
       words = words.subspan(1)) {
    if (words[0].starts_with("--")) continue;
    has_text = has_text || contains(words[0], "c");
    reads_input = reads_input || contains(words[0], "s");
    if (words[0].ends_with('o') && words.size() > 1) words = words.subspan(1);
  }
  reads_input = !has_text && (reads_input || words.empty());
  // An installer from the web knows nothing of the checkout.
  if (reads_input && is_download_ &&
      llvm::none_of(words, [](const std::string& word) { return contains(word, "antithesis"); })) {
    return;
  }
  const std::optional<std::string> text = reads_input     ? input_
                                          : words.empty() ? std::nullopt
                                          : has_text      ? std::optional(words[0])
                                                          : script_at(words[0]);
  if (!text || !is_known(*text)) {
    give_up(stage_, "it runs a script whose text is not known");
    return;
  }
  set_parameters(has_text ? words.subspan(1) : words);
  run_text(*text);
}

std::optional<std::string> Interpreter::script_at(const std::string& word) const {
  const Lookup found = stage_.files.look_up(absolute_word(state_.folder, word));
  if (!found.entry && word.starts_with("./")) ++stage_.history.missing_operands;
  if (!found.entry || !found.entry->has_known_content() || found.entry->changes.edit != nullptr) {
    return std::nullopt;
  }
  ErrorOr<std::string> text = stage_.files.read(found.path, kMaxDockerfileBytes);
  return text && !contains(*text, {"\0", 1}) ? std::optional(std::move(*text)) : std::nullopt;
}

}  // namespace assertcat::dockerfile::shell
