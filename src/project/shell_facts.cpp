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
  if (!parts.empty() && (parts.back().text() == "exit" || parts.back().text() == "exit $?"))
    parts.pop_back();
  return parts.empty() ? Node() : parts.back();
}

bool is_bare_guard(Node statement) {
  Node test = without_redirections(statement);
  while (test.is("list")) {
    const std::vector<Node> parts = test.children_and_tokens();
    if (llvm::any_of(parts, [](Node part) { return part.is("||"); })) return false;
    test = without_redirections(parts.front());
  }
  if (!test.is("test_command") && program_of(test) != "test") return false;
  const StringRef text = test.text();
  const bool is_negated = text.contains("-z ") != text.contains("! ");
  return !is_negated && text.contains(kStopFaults) &&
         contains(statement.text().substr(test.end() - statement.begin()), kStopFaults);
}

// The file that a redirection or `tee` writes, as it is spelled; "" for any other node.
StringRef written_file(Node node) {
  if (node.is("command") && program_of(node) == "tee") return node.text();
  const StringRef text = node.text();
  const bool writes = node.is("file_redirect") && text.contains('>') && !text.contains(">&");
  return writes ? node.field("destination").text() : "";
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
  const ShellScript tree(parser, script);
  const StringRef text = tree.text();
  const auto line_at = [&](size_t offset) {
    return static_cast<int>(text.take_front(offset).count('\n')) + 1;
  };
  ShellFacts facts;
  if (const std::optional<size_t> error = tree.error_offset()) {
    if (mentions_setup) facts.hides_setup = line_at(*error);
    if (mentions_guard) facts.hides_guard = line_at(*error);
    return facts;
  }
  if (mentions_setup) facts.setup_signals = SetupFinder(tree.root(), text).lines();
  if (const Node last = last_statement(tree.root()); is_bare_guard(last))
    facts.last_guard = line_at(last.begin());
  return facts;
}

}  // namespace assertcat
