// Which commands run, and whether that is certain.
#include <algorithm>
#include <utility>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include "support/text.h"
#include "trees/dockerfile/shell/builtins.h"
#include "trees/dockerfile/shell/interpreter.h"

namespace assertcat::dockerfile::shell {
namespace {

constexpr int kMaxDepth = 200;
constexpr size_t kMaxStatements = 20'000;

}  // namespace

Interpreter::Interpreter(Workspace& stage, Variables variables, std::string folder)
    : stage_(stage), parser_(shell_grammar()), state_{std::move(variables), std::move(folder)} {}

Status Interpreter::run_text(std::string_view text) {
  if (++statements_ > kMaxStatements) return stop("it runs over 20,000 commands");
  const Node root = scripts_.emplace_back(parser_, text).root();
  return root ? run(root) : stop("its shell syntax is not understood");
}

Status Interpreter::stop(std::string cause) {
  if (!std::exchange(has_stopped_, true)) give_up(stage_, std::move(cause));
  return Status::kUnknown;
}

Status Interpreter::run(Node node, std::span<const Node> redirects) {
  if (state_.has_exited || has_stopped_ || !node) return Status::kTrue;
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  if (depth_ > kMaxDepth) return stop("it nests too deeply");
  if (++statements_ > kMaxStatements) return stop("it runs over 20,000 commands");
  if (node.is("list")) return run_list(node, redirects);
  if (node.is("pipeline")) return run_pipeline(node.children(), redirects);
  if (!redirects.empty() || (node.is("command") && node.field("redirect").is("file_redirect")))
    return run_redirected(node, redirects);
  if (node.is("redirected_statement")) {
    std::vector<Node> own = node.children();
    std::erase(own, node.field("body"));
    return node.field("body") ? run(node.field("body"), own) : run_redirected({}, own);
  }
  if (node.is("command")) return run_command(node);
  if (node.is("if_statement")) return run_if(node.children_and_tokens());
  if (node.is("for_statement")) return run_for(node);
  if (node.is("test_command")) return run_test(node);
  if (node.is("variable_assignment")) {
    assign(node, state_.variables);
  } else if (node.is("function_definition")) {
    functions_[node.field("name").text()] = node.field("body");
  } else if (node.is("unset_command")) {
    for (const Node name : node.children()) state_.variables.values[std::string(name.text())] = "";
  } else if (node.is("negated_command")) {
    const Status status = run_all(node.children());
    return status == Status::kTrue    ? Status::kFalse
           : status == Status::kFalse ? Status::kTrue
                                      : Status::kUnknown;
  } else if (node.is("subshell")) {
    const llvm::SaveAndRestore restore(state_);
    return run_all(node.children());
  } else if (node.is("while_statement") || node.is("c_style_for_statement") ||
             node.is("case_item")) {
    // The second turn sees the variables that the first has changed.
    for (int turn = node.is("case_item") ? 1 : 0; turn < 2; ++turn) {
      perhaps([&] { run_all(node.children()); });
    }
    return Status::kAssumedTrue;
  } else if (!node.is("command_substitution")) {
    return run_all(node.children());
  }
  return Status::kTrue;
}

Status Interpreter::run_all(std::span<const Node> nodes) {
  Status status = Status::kTrue;
  for (const Node node : nodes) status = run(node);
  return status;
}

void Interpreter::perhaps(llvm::function_ref<void()> work) {
  State before = state_;
  state_.is_certain = false;
  const bool may_have_left = std::exchange(may_have_left_, false);
  work();
  for (const auto& [name, value] : state_.variables.values) {
    const auto [old, is_new] = before.variables.values.try_emplace(name, value);
    if (is_new || old->second != value) old->second = {kAnyText};
  }
  if (state_.folder != before.folder) before.folder = {kAnyText};
  before.is_certain = before.is_certain && !may_have_left_;
  may_have_left_ = may_have_left_ || may_have_left;
  state_ = std::move(before);
}

Status Interpreter::run_after(Status left, bool is_and, llvm::function_ref<Status()> right) {
  if (left == (is_and ? Status::kFalse : Status::kTrue)) return left;
  if (left == Status::kUnknown || (left == Status::kAssumedTrue && !is_and)) {
    Status status = Status::kUnknown;
    perhaps([&] { status = right(); });
    if (is_and) return Status::kUnknown;
    return status == Status::kTrue                                          ? status
           : status == Status::kAssumedTrue || left == Status::kAssumedTrue ? Status::kAssumedTrue
                                                                            : Status::kUnknown;
  }
  const Status status = right();
  return status == Status::kTrue && left == Status::kAssumedTrue ? left : status;
}

Status Interpreter::run_list(Node list, std::span<const Node> redirects) {
  std::vector<std::vector<Node>> links;
  for (; list.is("list"); list = links.back().front()) links.push_back(list.children_and_tokens());
  // If the step ends with a chain of &&, all of it succeeds.
  const bool must_succeed =
      std::ranges::all_of(links, [](auto& link) { return link[1].is("&&"); }) &&
      is_last(links.front().back());
  Status status = run(list);
  for (const std::vector<Node>& link : llvm::reverse(links)) {
    if (must_succeed && status == Status::kUnknown) status = Status::kAssumedTrue;
    status = run_after(status, link[1].is("&&"), [&] {
      return run(link.back(), &link == &links.front() ? redirects : std::span<const Node>());
    });
  }
  return status;
}

bool Interpreter::is_last(Node node) const {
  while (node.parent().is("list") || node.parent().is("redirected_statement")) {
    node = node.parent();
    if (node.is("list") && !node.children_and_tokens()[1].is("&&")) return false;
  }
  return node.parent() == scripts_.front().root() && node.parent().children().back() == node;
}

Status Interpreter::run_if(std::vector<Node> parts) {
  const auto is_clause = [](Node node) { return node.is("elif_clause") || node.is("else_clause"); };
  const auto run_part = [&](auto begin, auto end) {
    Status status = Status::kTrue;
    for (; begin != end; ++begin) {
      if (begin->kind().size() > 2 && !begin->is("elif")) status = run(*begin);
    }
    return status;
  };
  const auto clauses = std::ranges::find_if(parts, is_clause);
  const auto then = std::find_if(parts.begin(), clauses, [](Node node) { return node.is("then"); });
  const Status condition = run_part(parts.begin(), then);
  if (then == clauses) return condition;
  const auto run_rest = [&] {
    if (clauses == parts.end() || depth_ > kMaxDepth) return;
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    std::vector<Node> rest = clauses->children_and_tokens();
    rest.insert(rest.end(), clauses + 1, parts.end());
    run_if(std::move(rest));
  };
  if (condition == Status::kTrue) {
    run_part(then, clauses);
  } else if (condition == Status::kFalse) {
    run_rest();
  } else {
    perhaps([&] { run_part(then, clauses); });
    perhaps(run_rest);
  }
  return Status::kAssumedTrue;
}

Status Interpreter::run_for(Node loop) {
  std::vector<Node> given = loop.fields("value");
  for (const std::string& value :
       given.empty() ? std::vector{std::string{kAnyText}} : expand(given)) {
    state_.variables.values[std::string(loop.field("variable").text())] = value;
    if (is_known(value)) {
      run(loop.field("body"));
    } else {
      perhaps([&] { run(loop.field("body")); });
    }
  }
  return Status::kAssumedTrue;
}

bool Interpreter::uses_a_default(Node test) const {
  return llvm::any_of(test.descendants(), [&](Node part) {
    return part.is("variable_name") && llvm::is_contained(state_.variables.defaults, part.text());
  });
}

Status Interpreter::run_test(Node test) {
  if (uses_a_default(test)) return Status::kUnknown;
  const llvm::StringRef text = llvm::StringRef(test.text()).ltrim('[').rtrim(']');
  std::vector<std::string> words;
  for (const std::string& word : split_words(text, '\\')) words.push_back(expander().word(word));
  return status_of(evaluate_test({stage_, {}, state_.folder, state_.is_certain}, words));
}

Status Interpreter::status_of(std::optional<bool> result) {
  return !result ? Status::kUnknown : *result ? Status::kTrue : Status::kFalse;
}

void Interpreter::leave(bool ends_script, bool fails) {
  // Then the build fails, so it is not this way that it goes.
  if (fails) return;
  if (ends_script && state_.is_certain) {
    state_.has_exited = true;
  } else {
    state_.is_certain = false;
    may_have_left_ = true;
  }
}

void Interpreter::call(Node body, Words words) {
  const Variables before = state_.variables;
  set_parameters(words);
  run(body);
  // Whether it returned or exited is not kept, so what follows may not run.
  if (std::exchange(state_.has_exited, false) && contains(body.text(), "exit")) {
    state_.is_certain = false;
  }
  for (char digit = '0'; digit <= '9'; ++digit) {
    const auto old = before.values.find(std::string{digit});
    state_.variables.values[{digit}] = old == before.values.end() ? "" : old->second;
  }
}

}  // namespace assertcat::dockerfile::shell
