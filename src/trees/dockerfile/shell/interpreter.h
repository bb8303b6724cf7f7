// The state of one RUN step's shell. Only this folder uses it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "trees/dockerfile/process.h"
#include "trees/shell_script.h"

namespace assertcat::dockerfile::shell {

enum class Status {
  kTrue,
  kFalse,
  kAssumedTrue,  // or else the build would fail
  kUnknown,
};

// What a subshell has a copy of.
struct State {
  Variables variables;
  std::string folder;
  bool is_bash = false;
  bool is_certain = true;
  bool has_exited = false;
};

class Interpreter {
 public:
  Interpreter(Workspace& stage, Variables variables, std::string folder);

  Status start(Words given);
  void run_program_text(const std::string& text, Words words);

 private:
  // statements.cpp

  Status run_text(std::string_view text);
  Status stop(std::string cause);
  // `redirects` are those of a list, which the grammar gives to it and not to its last command.
  Status run(Node node, std::span<const Node> redirects = {});
  Status run_all(std::span<const Node> nodes);
  // What `work` changes is not known afterwards.
  void perhaps(llvm::function_ref<void()> work);
  Status run_after(Status left, bool is_and, llvm::function_ref<Status()> right);
  // A long chain is a deep tree, so it is taken apart without recursion.
  Status run_list(Node list, std::span<const Node> redirects);
  [[nodiscard]] bool is_last(Node node) const;
  // `parts` start with `if`, `elif` or `else`.
  Status run_if(std::vector<Node> parts);
  Status run_for(Node loop);
  [[nodiscard]] bool uses_a_default(Node test) const;
  Status run_test(Node test);
  static Status status_of(std::optional<bool> result);
  void leave(bool ends_script, bool fails);
  void call(Node body, Words words);

  // commands.cpp

  // `more_words` are those that follow a redirection, to which the grammar gives them.
  Status run_command(Node command, std::span<const Node> more_words = {});
  std::optional<Status> run_builtin(const Process& process);
  void source(Words words);
  void start_shell(Words words);
  [[nodiscard]] std::optional<std::string> script_at(const std::string& word) const;

  // redirections.cpp

  Status run_pipeline(std::span<const Node> parts, std::span<const Node> redirects);
  Status run_redirected(Node body, std::span<const Node> redirects);
  std::string body_of(Node redirect);
  void write(const std::string& path, std::string text, bool appends);
  std::string capture(llvm::function_ref<void()> work);
  void print(const std::string& text);

  // expansion.cpp

  // With no words, they are not known.
  void set_parameters(Words words);
  void assign(Node assignment, Variables& variables);
  [[nodiscard]] Expander expander();
  std::vector<std::string> expand(std::span<const Node> parts);
  void add_matches(const Field& field, std::vector<std::string>& words) const;

  Workspace& stage_;
  Parser parser_;
  // Functions point into these.
  std::deque<ShellScript> scripts_;
  std::map<std::string_view, Node> functions_;
  State state_;
  std::string input_ = {kAnyText};
  std::string output_;
  bool is_output_certain_ = true;  // that its capture started
  bool is_download_ = false;       // the input is
  bool may_have_left_ = false;     // by a `break` or an `exit` that is not certain
  bool has_stopped_ = false;
  int depth_ = 0;
  size_t statements_ = 0;
};

}  // namespace assertcat::dockerfile::shell
