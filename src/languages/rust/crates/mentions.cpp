#include "languages/rust/crates/mentions.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

namespace assertcat::rust {
namespace {

// Whether what follows this text is sure to be in a comment or a string.
bool ends_in_comment(StringRef before) {
  constexpr size_t kLongLine = 200;
  const StringRef near = before.take_back(kLongLine);
  const size_t line_end = near.rfind('\n');
  if (line_end == StringRef::npos && near.size() < before.size()) return false;
  const StringRef line = near.substr(line_end + 1).ltrim(' ');
  // The line may start inside a string or a block comment, which then ends.
  return line.starts_with("//") && !line.contains('"') && !line.contains("*/");
}

StringRef after_spaces(StringRef text) {
  while (text.starts_with(' ') || text.starts_with('\n')) text = text.drop_front();
  return text;
}

bool starts_inline_module(StringRef after_keyword) {
  const StringRef rest = after_spaces(after_keyword);
  return after_spaces(rest.drop_front(first_word(rest).size())).starts_with('{');
}

bool is_number_type(StringRef name) {
  return name.size() > 1 && StringRef("iuf").contains(name[0]) &&
         llvm::is_contained<StringRef>({"8", "16", "32", "64", "128", "size"}, name.drop_front());
}

// Of the text around an `as`. False if only the lexer can tell, as where a comment stands there.
bool add_rename(StringRef before, StringRef after, std::vector<Rename>& renames) {
  after = after_spaces(after);
  const StringRef alias = first_word(after);
  if (is_number_type(alias)) return true;
  const StringRef rest = after_spaces(after.drop_front(alias.size()));
  if (rest.empty() || !StringRef(",;}/#\t").contains(rest[0])) return true;
  before = before.rtrim(' ');
  const StringRef name = last_word(before);
  if (name.empty()) return before.empty() || !StringRef("/\n\t").contains(before.back());
  if (alias.empty() || rest[0] == '#') return false;
  if (alias != "_") renames.push_back({name.str(), alias.str()});
  return true;
}

}  // namespace

Mentions mentions_among(std::span<const StringRef> words, StringRef text, const WordSet& wanted) {
  Mentions mentions;
  llvm::SmallDenseSet<StringRef> crates;
  for (const StringRef word : words) {
    const size_t place = word.begin() - text.begin();
    const StringRef before = text.take_front(place);
    const StringRef after = text.drop_front(place + word.size());
    if (word == "as") {
      if (add_rename(before, after, mentions.renames) || ends_in_comment(before)) continue;
    } else if (!wanted.contains(word)) {
      if (after.starts_with("::") && !crates.contains(word) && !ends_in_comment(before)) {
        crates.insert(word);
        mentions.places.push_back(place);
      }
      continue;
    } else if ((word == "mod" && starts_inline_module(after)) ||
               (llvm::is_contained(kOutreachingWords, word) && ends_in_comment(before))) {
      continue;
    }
    mentions.places.push_back(place);
    mentions.has_wanted_word = true;
  }
  return mentions;
}

}  // namespace assertcat::rust
