#include "trees/shell_script.h"

#include <set>

#include <llvm/ADT/StringRef.h>

extern "C" const TSLanguage* tree_sitter_bash();

namespace assertcat {
namespace {

constexpr int kMaxParses = 16;

bool ends_a_line(llvm::StringRef gap) {
  return gap.count('\n') > gap.count("\\\n") + gap.count("\\\r\n");
}

// Where each command should have ended that goes on in the next line.
std::set<size_t> missed_ends(Node root, llvm::StringRef text) {
  std::set<size_t> ends;
  for (const Node node : root.descendants()) {
    if (!node.is("command") && !node.is("file_redirect")) continue;
    size_t end = node.begin();
    for (const Node word : node.children_and_tokens()) {
      if (end > node.begin() && ends_a_line(text.slice(end, word.begin()))) {
        ends.insert(end);
        break;
      }
      end = word.end();
    }
  }
  return ends;
}

}  // namespace

const TSLanguage* shell_grammar() { return tree_sitter_bash(); }

ShellScript::ShellScript(Parser& parser, std::string_view script)
    : text_(std::string(script) + '\n') {
  for (int parses = 1;; ++parses) {
    error_offset_ = tree_.emplace(parser, text_, 0, text_.size()).error_offset();
    const std::set<size_t> ends = missed_ends(tree_->root(), text_);
    if (ends.empty()) return;
    if (parses == kMaxParses) {
      error_offset_ = *ends.begin();
      return;
    }
    std::string mended;
    size_t done = 0;
    for (const size_t end : ends) {
      mended.append(text_, done, end - done) += ';';
      done = end;
    }
    text_ = std::move(mended.append(text_, done));
  }
}

}  // namespace assertcat
