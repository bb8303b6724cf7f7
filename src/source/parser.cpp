#include "source/parser.h"

#include <llvm/ADT/SmallVector.h>
#include <tree_sitter/api.h>

namespace assertcat {
namespace {

size_t first_error_in(TSTreeCursor& cursor) {
  while (ts_tree_cursor_goto_first_child(&cursor)) {
    while (!ts_node_has_error(ts_tree_cursor_current_node(&cursor)) &&
           ts_tree_cursor_goto_next_sibling(&cursor)) {
    }
  }
  return ts_node_start_byte(ts_tree_cursor_current_node(&cursor));
}

}  // namespace

struct Parser::State {
  TSParser* parser = ts_parser_new();
  TSTreeCursor cursor{};
};

Parser::Parser(const TSLanguage* grammar) : grammar_(grammar), state_(std::make_unique<State>()) {
  ts_parser_set_language(state_->parser, grammar);
}

Parser::~Parser() {
  ts_tree_cursor_delete(&state_->cursor);
  ts_parser_delete(state_->parser);
}

size_t Parser::symbol_count() const { return ts_language_symbol_count(grammar_); }

std::string_view Parser::name_of(uint16_t symbol) const {
  return ts_language_symbol_name(grammar_, symbol);
}

bool Parser::is_rule(uint16_t symbol) const {
  return ts_language_symbol_type(grammar_, symbol) == TSSymbolTypeRegular;
}

Parse Parser::parse(std::string_view code) {
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(state_->parser, nullptr, code.data(), code.size()), ts_tree_delete);
  TSTreeCursor& cursor = state_->cursor;
  ts_tree_cursor_reset(&cursor, ts_tree_root_node(tree.get()));
  if (ts_node_has_error(ts_tree_root_node(tree.get())))
    return {.error_offset = first_error_in(cursor)};
  std::vector<SyntaxNode> nodes;
  llvm::SmallVector<size_t, 32> open;
  while (true) {
    const TSNode node = ts_tree_cursor_current_node(&cursor);
    open.push_back(nodes.size());
    nodes.push_back({ts_node_symbol(node), ts_tree_cursor_current_field_id(&cursor),
                     ts_node_start_byte(node), ts_node_end_byte(node)});
    if (ts_tree_cursor_goto_first_child(&cursor)) continue;
    do {
      nodes[open.pop_back_val()].after = nodes.size();
      if (open.empty()) return {std::move(nodes)};
    } while (!ts_tree_cursor_goto_next_sibling(&cursor) && ts_tree_cursor_goto_parent(&cursor));
  }
}

}  // namespace assertcat
