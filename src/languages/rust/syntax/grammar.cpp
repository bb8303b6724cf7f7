#include "languages/rust/syntax/grammar.h"

#include <algorithm>

#include "languages/rust/syntax/missing_pieces.h"

extern "C" const TSLanguage* tree_sitter_rust();

namespace assertcat::rust {
namespace {

using enum Fragment;

// Ends that are tried for one fragment.
constexpr size_t kMaxTries = 32;
constexpr StringRef kNameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool is_item_keyword(const Token& token) {
  return token.is_any({"struct", "enum", "mod", "trait", "impl", "fn", "extern", "macro_rules"});
}

bool is_keyword(const Token& token) {
  return token.is_any({"_",     "as",   "async", "await", "break", "const",  "continue", "dyn",
                       "else",  "fn",   "for",   "if",    "impl",  "in",     "let",      "loop",
                       "match", "move", "mut",   "ref",   "while", "return", "unsafe",   "extern"});
}

// The grammar takes a keyword for a name wherever it expects no keyword.
bool may_start(Fragment fragment, const Token& token) {
  if (token.type == Token::Type::kEnd) return false;
  if (fragment == kStatement) return true;
  if (fragment == kPath && !token.is_word()) {
    return token.is("::") || token.type == Token::Type::kCrate;
  }
  if (token.is_any({"as", "else", "in", "let", "pub", "type", "use", "where", "static"})) {
    return false;
  }
  return !is_item_keyword(token) || (fragment == kType && token.is_any({"fn", "impl", "extern"}));
}

// The tokens that a macro's rule may put after such a fragment.
bool may_follow(Fragment fragment, const Token& token) {
  if (token.type == Token::Type::kEnd || token.is_any({",", ";", "=>"})) return true;
  if (fragment == kExpression || fragment == kStatement) return false;
  if (fragment == kPattern) return token.is_any({"=", "if", "in"});
  if (fragment == kPatternParameter) return token.is_any({"=", "if", "in", "|"});
  return token.is_group('{') || token.is_group('[') ||
         token.is_any({"=", ">", ">>", ":", "|", "as", "where"});
}

// Stands for the piece in a parse. Names, values and what is in brackets cannot change the verdict.
StringRef shape_of(const Token& token) {
  if (token.fragment != kNone) return token.fragment == kBlock ? "{}" : "x";
  if (token.is_group()) return token.is_group('(') ? "(x)" : token.is_group('[') ? "[x]" : "{}";
  if (token.type == Token::Type::kLiteral) return *token.begin == '"' ? "\"\"" : "0";
  const bool is_name = token.is_word() ? !is_keyword(token) : token.type == Token::Type::kCrate;
  return is_name ? "x" : token.text();
}

std::pair<StringRef, StringRef> surroundings_of(Fragment fragment) {
  if (fragment == kExpression) return {"const X: T = ", ";"};
  if (fragment == kStatement) return {"fn f() { ", "; }"};
  if (fragment == kType || fragment == kPath) return {"type X = ", ";"};
  return {"fn f() { match x { ", "=> x } }"};
}

// Whether a fragment that an outer macro matched is, whole, one of the wanted kind.
bool passes_for(Fragment wanted, Tokens piece) {
  const Fragment given = piece.front().fragment;
  if (wanted == kLiteral && given == kExpression) {
    return piece.size() == (piece.front().is("-") ? 2 : 1) &&
           (piece.back().type == Token::Type::kLiteral || piece.back().is_any({"true", "false"}));
  }
  return wanted == given || (wanted == kMeta && given == kPath);
}

bool may_hold(Fragment wanted, Fragment given) {
  if (given == kNone || given == wanted || wanted == kStatement) return true;
  if (wanted == kExpression) return given == kLiteral || given == kPath || given == kBlock;
  if (wanted == kType || wanted == kPath) return given == kPath || given == kType;
  return given != kBlock && given != kItem;
}

// Whether the comma after these tokens may be that of `f::<A, B>()` or `|a, b| a`. Straight after a
// name, `<` compares, unless a type may stand there. This spares a parse, and its slow recovery,
// for each field such as `rows: Map<Key, Row>`.
bool may_hide_comma(Tokens before) {
  size_t open_brackets = 0;
  bool may_be_in_type = false;
  bool follows_name = false;
  for (Cursor cursor(before); !cursor.done();) {
    const Token& token = cursor.next_piece()[0];
    if (token.is("|")) return true;
    may_be_in_type |= token.is_any({"as", "->"});
    if (token.is_any({"<", "<<"}) && (open_brackets > 0 || may_be_in_type || !follows_name)) {
      open_brackets += token.size;
    } else if (token.is_any({">", ">>"})) {
      open_brackets -= std::min<size_t>(open_brackets, token.size);
    }
    follows_name = token.is_word() && !is_keyword(token);
  }
  return open_brackets > 0;
}

bool starts_block_statement(Cursor cursor) {
  if (cursor.peek().is_group('{') || cursor.peek().type == Token::Type::kLifetime ||
      cursor.peek().is_any({"if", "match", "for", "while", "loop", "unsafe", "const"})) {
    return true;
  }
  while (cursor.peek().is_word() || cursor.peek().is("::") ||
         cursor.peek().type == Token::Type::kCrate) {
    cursor.next();
  }
  return cursor.take("!") && cursor.peek().is_group('{');
}

void skip_block_statement(Cursor& cursor) {
  size_t open_heads = 0;  // two in `if match x`
  while (!cursor.done()) {
    const Token& token = cursor.next();
    if (token.is(";")) return;
    if (token.is_any({"if", "match", "for", "while"})) ++open_heads;
    if (token.is_any({"unsafe", "const", "async", "move", "loop", "!"}) &&
        cursor.peek().is_group('{')) {
      cursor.next();
    } else if (!token.is_group('{')) {
      continue;
    } else if (open_heads > 0 && !cursor.peek().is_any({"=", "in", "|"})) {  // not a pattern's
      --open_heads;
    }
    if (open_heads == 0 && !cursor.peek().is_any({"else", "=", ".", "?"})) return;
  }
}

// The grammar also refuses some valid code, such as `&raw[1..]` and `unsafe extern {}`. So an error
// counts only where something is missing: before an end, or between two operands.
bool is_surely_invalid(StringRef before, StringRef after) {
  const StringRef last = before.drop_front(before.find_last_not_of(kNameLetters) + 1);
  const StringRef next = after.take_front(after.find_first_not_of(kNameLetters));
  if (next.empty()) {
    return StringRef(";)}").contains(after.front()) || after.starts_with("= ");
  }
  const auto may_be_keyword = [](StringRef word) {
    return llvm::is_contained<StringRef>(
        {"as",    "auto", "become", "box",    "const", "default", "do",
         "fn",    "gen",  "in",     "macro",  "raw",   "safe",    "static",
         "super", "try",  "union",  "unsafe", "use",   "yield"},
        word);
  };
  return (!last.empty() || before.ends_with(")")) && !may_be_keyword(last) && !may_be_keyword(next);
}

}  // namespace

Tokens take_visibility(Cursor& cursor) {
  const Cursor start = cursor;
  if (cursor.take("pub") && cursor.peek().is_group('(') &&
      Cursor(cursor.peek().inside()).peek().is_any({"crate", "super", "self", "in"})) {
    cursor.next();
  }
  return cursor.since(start);
}

Tokens take_item_head(Cursor& cursor) {
  const Cursor start = cursor;
  while (!cursor.done() && !cursor.peek().is(";")) {
    // As in `Array<{ N }>`.
    if (cursor.peek().is_group('{') && !cursor.peek_second().is_any({">", ">>", ","})) break;
    cursor.next();
  }
  return cursor.since(start);
}

Grammar::Grammar() : parser_(tree_sitter_rust()) {}

bool Grammar::parses_as(Fragment fragment, Tokens tokens) {
  const auto [before, after] = surroundings_of(fragment);
  std::string code = before.str();
  for (Cursor cursor(tokens); !cursor.done(); code += ' ') {
    // `&raw const x` ends where `&x` does.
    if (cursor.peek().is("raw") && cursor.peek_second().is_any({"const", "mut"})) cursor.skip(2);
    if (!cursor.done()) code += shape_of(cursor.next_piece()[0]);
  }
  code += after;
  const auto [verdict, is_new] = verdicts_.try_emplace(code);
  if (is_new) verdict->second = !parser_.parse(code).nodes.empty();
  return verdict->second;
}

std::optional<size_t> Grammar::parsed_size(Fragment fragment, Tokens tokens) {
  const Cursor start(tokens);
  if (!may_start(fragment, start.peek()) || !may_hold(fragment, start.peek().fragment)) return {};
  std::vector<size_t> early_ends;
  size_t tries = 0;
  for (Cursor cursor = start;
       !cursor.done() && !cursor.peek().is_any({";", "=>"}) && tries < kMaxTries;) {
    cursor.next_piece();
    const Tokens taken = cursor.since(start);
    if (may_follow(fragment, cursor.peek())) {
      if (parses_as(fragment, taken)) return taken.size();
      ++tries;
    } else if (early_ends.size() < kMaxTries) {
      early_ends.push_back(taken.size());
    }
  }
  // In `$($value:expr)*` nothing stands between the fragments.
  for (const size_t size : llvm::reverse(early_ends)) {
    if (parses_as(fragment, tokens.take_front(size))) return size;
  }
  return std::nullopt;
}

std::optional<size_t> Grammar::fragment_size(Fragment fragment, Tokens tokens) {
  Cursor cursor(tokens);
  const Token& first = cursor.peek();
  const auto one_piece_if = [&](bool matches) {
    return matches ? std::optional(first.piece_size()) : std::nullopt;
  };
  const bool is_opaque = first.fragment != kNone;
  if (fragment == kVisibility) return take_visibility(cursor).size();
  if (cursor.done()) return std::nullopt;
  if (is_opaque && passes_for(fragment, tokens.take_front(first.piece_size()))) {
    if (fragment == kLiteral || fragment == kBlock || fragment == kItem) return first.piece_size();
  }
  switch (fragment) {
    case kTokenTree:
      return first.piece_size();
    case kIdentifier:
      return one_piece_if(
          !is_opaque && ((first.is_word() && !first.is("_")) || first.type == Token::Type::kCrate));
    case kLifetime:
      return one_piece_if(!is_opaque && first.type == Token::Type::kLifetime);
    case kBlock:
      return one_piece_if(!is_opaque && first.is_group('{'));
    case kLiteral:
      if (is_opaque) return std::nullopt;
      if (cursor.take("-") && cursor.peek().type == Token::Type::kLiteral) return 2;
      return one_piece_if(first.type == Token::Type::kLiteral || first.is_any({"true", "false"}));
    case kMeta:
      if (!first.is_word()) return std::nullopt;
      while (!may_follow(kExpression, cursor.peek())) cursor.next_piece();
      return tokens.size() - cursor.rest().size();
    case kItem:
      return attributed_size(tokens);
    default:
      return parsed_size(fragment, tokens);
  }
}

size_t Grammar::argument_size(Tokens tokens) {
  const Cursor start(tokens);
  Cursor cursor = start;
  while (!may_follow(kExpression, cursor.peek())) cursor.next_piece();
  const size_t size = cursor.since(start).size();
  if (!cursor.peek().is(",") || !may_hide_comma(cursor.since(start))) return size;
  return std::max(size, parsed_size(kExpression, tokens).value_or(0));
}

size_t Grammar::attributed_size(Tokens tokens) {
  const Cursor start(tokens);
  Cursor cursor = start;
  while (cursor.take("#")) cursor.next();
  if (cursor.peek().fragment == kItem || cursor.peek().fragment == kStatement) {
    cursor.next_piece();
    return cursor.since(start).size();
  }
  take_visibility(cursor);
  while (
      cursor.peek().is_any({"async", "const", "default", "unsafe"}) &&
      (is_item_keyword(cursor.peek_second()) || cursor.peek_second().is_any({"async", "unsafe"}))) {
    cursor.next();
  }
  if (is_item_keyword(cursor.peek()) ||
      (cursor.peek().is("union") && cursor.peek_second().is_word())) {
    take_item_head(cursor);
    cursor.next();
  } else if (cursor.peek().is_any({"use", "static", "type", "let"}) ||
             (cursor.peek().is("const") && !cursor.peek_second().is_group())) {
    cursor.take_until(";");
  } else {
    if (cursor.peek_second().is(":") && cursor.peek().is_word()) cursor.skip(2);  // a field
    // Twice for an arm: its pattern, then its value.
    do {
      if (starts_block_statement(cursor)) {
        skip_block_statement(cursor);
      } else {
        cursor.skip(argument_size(cursor.rest()));
      }
    } while (cursor.take("=>"));
    cursor.take(";");
  }
  return cursor.since(start).size();
}

std::vector<Tokens> Grammar::split_arguments(Tokens tokens) {
  std::vector<Tokens> arguments;
  for (Cursor cursor(tokens); !cursor.done(); cursor.next()) {
    arguments.push_back(cursor.skip(argument_size(cursor.rest())));
  }
  return arguments;
}

const char* Grammar::find_error(Tokens function) {
  if (!may_lack_piece(function)) return nullptr;
  const char* const begin = function.front().begin;
  const char* end = begin;
  for (Cursor cursor(function); !cursor.done();) end = cursor.next().text().end();
  // Only tokens are copied, less attributes and the arguments of macros: any tokens are valid
  // there, and the grammar refuses some.
  std::string code(end - begin, ' ');
  for (size_t index = 0; index < function.size(); ++index) {
    const Token& token = function[index];
    const Cursor rest(function.drop_front(index + 1));
    const auto place = code.begin() + (token.begin - begin);
    if (token.is("#")) {
      index += rest.peek().is("!") ? 1 + rest.peek_second().tree_size() : rest.peek().tree_size();
    } else if (token.is_group()) {
      place[0] = token.text().front();
      place[token.size - 1] = token.text().back();
      const bool is_argument =
          index >= 3 && ((function[index - 1].is("!") && !is_keyword(function[index - 2]) &&
                          function[index - 2].is_word()) ||
                         function[index - 3].is("macro_rules"));
      if (is_argument) index += token.inner;
    } else {
      std::ranges::copy(token.text(), place);
    }
  }
  const Parse parse = parser_.parse(code);
  if (!parse.nodes.empty()) return nullptr;
  const size_t offset = std::min(code.find_first_not_of(' ', parse.error_offset), code.size() - 1);
  const StringRef text = code;
  return is_surely_invalid(text.take_front(offset).rtrim(), text.substr(offset)) ? begin + offset
                                                                                 : nullptr;
}

}  // namespace assertcat::rust
