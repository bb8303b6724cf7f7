#include "project/shell_facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "support/text.h"
#include "trees/shell_script.h"

namespace assertcat {
namespace {

using llvm::StringRef;

constexpr StringRef kLog = "sdk.jsonl";
constexpr StringRef kStopFaults = "ANTITHESIS_STOP_FAULTS";
constexpr StringRef kRecordKey = "antithesis_setup";
constexpr StringRef kPythonCall = "setup_complete(";
constexpr size_t kMaxSkippedLines = 16;

Node without_redirections(Node statement) {
  return statement.is("redirected_statement") ? statement.field("body") : statement;
}

std::string_view program_of(Node statement) {
  return without_redirections(statement).field("name").text();
}

bool prints(Node statement) {
  return llvm::is_contained<std::string_view>({"echo", "printf", "cat"}, program_of(statement));
}

// The statement whose status the script exits with.
Node last_statement(Node script) {
  std::vector<Node> parts = script.children_and_tokens();
  std::erase_if(parts, [](Node part) { return part.is(";") || part.is("\n"); });
  if (!parts.empty() &&
      llvm::is_contained<std::string_view>({"exit", "exit $?", "exit \"$?\""}, parts.back().text()))
    parts.pop_back();
  return parts.empty() ? Node() : parts.back();
}

bool has_or(const std::vector<Node>& nodes) {
  return llvm::any_of(nodes, [](Node node) { return node.is("||"); });
}

// The grammar puts `a && b` inside a redirection of `b`, and that inside the pipeline that `b`
// starts. What follows `<<END` lies in the redirection. Null if that has a `||`.
Node list_in(Node statement) {
  if (statement.is("pipeline")) {
    const Node first = statement.children().front();
    if (without_redirections(first).is("list")) statement = first;
  }
  for (const Node redirection : statement.fields("redirect")) {
    if (redirection.is("heredoc_redirect") && has_or(redirection.descendants())) return {};
  }
  return without_redirections(statement);
}

bool fails_without_stop_faults(Node test) {
  if (!test.is("test_command") && program_of(test) != "test") return false;
  const StringRef text = test.text();
  if (!text.contains(kStopFaults)) return false;
  auto [before, after] = text.split(kStopFaults);
  if (before.contains("&&")) before = before.rsplit("&&").second;
  after = after.ltrim(":-}\" ");
  const bool is_compared_to_nothing =
      after.starts_with("=") && llvm::is_contained({"\"\"", "''"}, after.ltrim("= ").take_front(2));
  return (before.contains("-z ") || is_compared_to_nothing) == before.contains("! ");
}

bool is_bare_guard(Node statement) {
  const auto is_guard = [&](Node test) {
    return fails_without_stop_faults(test) &&
           contains(statement.text().substr(test.end() - statement.begin()), kStopFaults);
  };
  Node rest = list_in(statement);
  for (; rest.is("list"); rest = list_in(rest.children().front())) {
    if (has_or(rest.children_and_tokens())) return false;
    if (is_guard(rest.children().back())) return true;
  }
  return is_guard(rest);
}

// As `sudo tee FILE` and `sh -c "echo >>FILE"` do.
bool writes_to_an_argument(Node command) {
  const StringRef text = command.text();
  return !prints(command) && (program_of(command) == "tee" || text.contains(" tee ") ||
                              text.contains("/tee ") || text.contains(">>"));
}

// What spells the file that a redirection or a command writes; "" for any other node.
StringRef written_file(Node node) {
  if (node.is("command") && writes_to_an_argument(node)) return node.text();
  if (!node.is("file_redirect")) return "";
  const StringRef text = node.text();
  return text.contains('>') && !text.contains(">&") ? node.field("destination").text() : "";
}

bool may_be_the_log(StringRef file) { return file.contains(kLog) || file.contains('$'); }

// As in `python3 -c`, or a here-document.
bool is_python_call(StringRef line) {
  line = line.split('#').first.ltrim();
  return line.contains(kPythonCall) && !line.starts_with("print(");
}

class SetupFinder {
 public:
  SetupFinder(Node root, StringRef script) : script_(script), nodes_(root.descendants()) {
    for (const Node node : nodes_) {
      const StringRef file = written_file(node);
      if (!may_be_the_log(file)) continue;
      // All that comes before it in its statement, or that its here-document holds, goes there.
      Node statement = node.parent();
      while (statement.parent().is("heredoc_redirect") || statement.is("heredoc_redirect"))
        statement = statement.parent();
      logged_.push_back(statement.is("program") ? node : statement);
      logs_calls_ = logs_calls_ || (file.contains(kLog) && !prints(statement));
    }
    imports_sdk_ = script.contains("from antithesis") || script.contains("import antithesis");
  }

  [[nodiscard]] std::vector<int> lines() const {
    std::vector<int> found;
    int number = 0;
    for (const StringRef line : llvm::split(script_, '\n')) {
      ++number;
      const bool is_record = !logged_.empty() && holds_setup_record(line);
      if (!is_record && !(imports_sdk_ && is_python_call(line))) continue;
      const size_t start = line.begin() - script_.begin();
      if (takes_effect(start + line.find(is_record ? kRecordKey : kPythonCall)))
        found.push_back(number);
    }
    return found;
  }

 private:
  // False for text that is a comment, a function's name, or only printed.
  [[nodiscard]] bool takes_effect(size_t offset) const {
    const auto holds_it = [&](Node node) { return node.begin() <= offset && offset < node.end(); };
    const auto after = std::ranges::upper_bound(nodes_, offset, {}, &Node::begin);
    Node statement = after == nodes_.begin() ? Node() : *(after - 1);
    while (statement && !holds_it(statement)) statement = statement.parent();
    if (statement.is("comment") || statement.parent().is("function_definition")) return false;
    while (statement && !statement.is("command") && !statement.is("redirected_statement"))
      statement = statement.parent();
    if (!prints(statement) || logs_calls_ || llvm::any_of(logged_, holds_it)) return true;
    return statement.parent().is("command_substitution");
  }

  StringRef script_;
  std::vector<Node> nodes_;
  std::vector<Node> logged_;  // statements whose output may go to the log
  bool logs_calls_ = false;   // that of a function or a program does
  bool imports_sdk_ = false;
};

// The line becomes a command that does nothing, since a block may not be empty.
std::string with_line_skipped(StringRef script, size_t offset) {
  const size_t start = script.take_front(offset).rfind('\n') + 1;
  return (script.take_front(start) + ":" + script.substr(script.find('\n', offset))).str();
}

}  // namespace

bool holds_setup_record(std::string_view line) {
  StringRef rest = StringRef(line).split(kRecordKey).second.ltrim("\\\"' ");
  if (!rest.consume_front(":") || contains(line, "grep")) return false;
  rest = rest.ltrim();
  return rest.empty() || rest.starts_with("{");
}

ShellFacts read_shell_facts(const Shebang& shebang, std::string_view script) {
  const std::string program = shebang.program();
  if (!program.ends_with("sh") && !program.ends_with("busybox")) return {};
  const bool mentions_setup = contains(script, kRecordKey) || contains(script, kPythonCall);
  const bool mentions_guard = contains(script, kStopFaults);
  if (!mentions_setup && !mentions_guard) return {};
  Parser parser(shell_grammar());
  std::optional<ShellScript> tree(std::in_place, parser, script);
  const auto line_at = [&](size_t offset) {
    return static_cast<int>(StringRef(tree->text()).take_front(offset).count('\n')) + 1;
  };
  // The grammar lacks some of bash, such as `exec {fd}<>file`. The other lines can still be read.
  std::vector<int> skipped;
  while (tree->error_offset() && skipped.size() < kMaxSkippedLines) {
    skipped.push_back(line_at(*tree->error_offset()));
    tree.emplace(parser, with_line_skipped(tree->text(), *tree->error_offset()));
  }
  ShellFacts facts;
  if (mentions_setup && tree->root())
    facts.setup_signals = SetupFinder(tree->root(), tree->text()).lines();
  const Node last = last_statement(tree->root());
  if (is_bare_guard(last)) facts.last_guard = line_at(last.begin());
  if (skipped.empty()) return facts;
  if (mentions_setup && facts.setup_signals.empty()) facts.hides_setup = skipped.front();
  const int last_skipped = std::ranges::max(skipped);
  if (mentions_guard && !facts.last_guard && (!last || last_skipped >= line_at(last.begin())))
    facts.hides_guard = last ? last_skipped : skipped.front();
  return facts;
}

}  // namespace assertcat
