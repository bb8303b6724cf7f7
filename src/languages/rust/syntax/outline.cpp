#include "languages/rust/syntax/outline.h"

#include <llvm/Support/xxhash.h>

#include "languages/rust/syntax/grammar.h"

namespace assertcat::rust {
namespace {

// False if the body must stay, since other code may see a module or a macro that it defines.
bool add_folded(const Token& keyword, const Token& body, Outline& outline) {
  std::vector<uint32_t> words;
  words.reserve(body.inner / 2);
  for (const Token& token : body.inside()) {
    // What these declare, only the body sees.
    if (!token.is_word() || token.is("use") || token.is("const") || token.is("static")) continue;
    if (token.is("mod") || token.is("macro_rules")) return false;
    words.push_back(hash_of_word(token.text()));
  }
  outline.functions[body.begin] = {StringRef(keyword.begin, body.text().end() - keyword.begin),
                                   body.tree_size(), std::move(words)};
  outline.tokens.push_back(
      {.begin = body.begin, .size = body.size, .type = body.type, .is_folded = true});
  return true;
}

void add_items(Tokens items, Outline& outline) {
  std::vector<Token>& kept = outline.tokens;
  for (Cursor cursor(items); !cursor.done();) {
    const Cursor start = cursor;
    const Token& keyword = cursor.next();
    const bool has_body =
        keyword.is("impl") || (keyword.is_any({"fn", "mod", "trait"}) && cursor.peek().is_word());
    if (has_body) take_item_head(cursor);
    llvm::append_range(kept, cursor.since(start));
    if (!has_body || !cursor.peek().is_group('{')) continue;
    const Token& body = cursor.peek();
    if (!keyword.is("fn")) {
      const size_t group = kept.size();
      kept.push_back(cursor.next());
      add_items(body.inside(), outline);
      kept[group].inner = static_cast<uint32_t>(kept.size() - group - 1);
    } else if (add_folded(keyword, body, outline)) {
      cursor.next();
    }
  }
}

}  // namespace

uint32_t hash_of_word(StringRef word) { return llvm::xxh3_64bits(word) % kWordHashes; }

Tokens FoldedFunction::unfold() {
  if (unfolded.empty()) {
    unfolded = lex(text).tokens;
    unfolded.shrink_to_fit();
  }
  return unfolded;
}

Outline outline_of(Tokens file) {
  Outline outline;
  add_items(file, outline);
  outline.tokens.shrink_to_fit();
  return outline;
}

}  // namespace assertcat::rust
