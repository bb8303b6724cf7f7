#include "languages/python/program/prefilter.h"

#include <algorithm>

#include "languages/python/program/sdk_names.h"
#include "languages/python/syntax/encoding.h"
#include "languages/python/syntax/words.h"
#include "trees/path.h"

namespace assertcat::python {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_line_break(char c) { return c == '\n' || c == '\r'; }

// Goes back from the keyword over `from a.b`. kNone where no import statement can stand, as in
// prose.
size_t statement_start(std::string_view bytes, size_t keyword, size_t floor) {
  size_t at = keyword;
  for (; at > floor; --at) {
    const char c = bytes[at - 1];
    const bool is_joined =
        is_line_break(c) && llvm::StringRef(bytes.substr(0, at)).rtrim("\r\n").ends_with("\\");
    if (!is_joined && !is_word_byte(c) && !llvm::StringRef(". \t\f\\").contains(c)) break;
  }
  const bool may_start =
      at == floor || is_line_break(bytes[at - 1]) || bytes[at - 1] == ';' || bytes[at - 1] == ':';
  at = bytes.find_first_not_of(" \t\f\\\r\n", at);
  return may_start && (at == keyword || word_at(bytes, at) == "from") ? at : kNone;
}

// From just after the keyword.
size_t statement_end(std::string_view bytes, size_t at) {
  const size_t next = bytes.find_first_not_of(" \t\\\r\n", at);
  bool in_brackets = next != kNone && bytes[next] == '(';
  for (bool in_comment = false, is_joined = false; at < bytes.size(); ++at) {
    const char c = bytes[at];
    if (is_line_break(c)) {
      if (!in_brackets && !is_joined) break;
      in_comment = false;
    } else {
      is_joined = c == '\\';
      in_comment = in_comment || c == '#';
      if (!in_comment && (c == '(' || c == ')')) in_brackets = c == '(' && in_brackets;
    }
  }
  return at;
}

void add_relative_folders(std::string_view statement, std::string_view path, Prefiltered& found) {
  for (size_t at = 0; (at = find_word(statement, "from", at)) != kNone;) {
    std::string_view folder = path;
    for (at += 4; at < statement.size() && llvm::StringRef(". \t").contains(statement[at]); ++at) {
      if (statement[at] == '.') folder = parent_of(folder);
    }
    if (folder != path) found.import_words.push_back(hash_word(file_name_of(folder)));
  }
}

bool follows_a_dot(std::string_view bytes, std::string_view word) {
  const size_t offset = word.data() - bytes.data();
  return llvm::StringRef(bytes.substr(0, offset)).rtrim(" \t\r\n\\").ends_with(".");
}

// In code, only a few keywords can follow a name.
bool is_in_prose(std::string_view bytes, std::string_view word) {
  const size_t next = skip_blanks(bytes, word.data() + word.size() - bytes.data());
  return next < bytes.size() && llvm::isAlnum(bytes[next]) &&
         !llvm::is_contained(
             {"and", "as", "async", "else", "for", "from", "if", "import", "in", "is", "not", "or"},
             word_at(bytes, next));
}

// "always" is also an action of Python's warning filters, which many large programs set.
bool is_filter_action(std::string_view bytes, std::string_view quoted) {
  const llvm::StringRef before = bytes.substr(0, quoted.data() - bytes.data());
  return quoted == "always" && !before.take_back(200).contains("getattr(") &&
         contains(bytes, "warnings");
}

// Visits each import statement, and each call that imports by name up to the end of its arguments.
void for_each_import(std::string_view bytes, llvm::function_ref<void(std::string_view)> visit) {
  size_t done = 0;
  for (size_t at = 0; (at = find_bytes(bytes, "import", at)) != kNone;) {
    const std::string_view keyword = word_at(bytes, at);
    at = keyword.data() + keyword.size() - bytes.data();
    if (keyword != "import" && !is_loader(keyword)) continue;
    const size_t start = at - keyword.size();
    const size_t begin =
        keyword == "import" ? statement_start(bytes, start, std::min(done, start)) : start;
    done = at;
    if (begin == kNone) continue;
    at = done = statement_end(bytes, at);
    visit(bytes.substr(begin, done - begin));
  }
}

void sort_unique(std::vector<uint32_t>& words) {
  std::ranges::sort(words);
  words = std::vector(words.begin(), std::unique(words.begin(), words.end()));
}

}  // namespace

Prefiltered prefilter(std::string_view bytes, std::string_view real_path) {
  if (looks_like_utf16(bytes))
    return prefilter(normalize_source(std::string(bytes)).text, real_path);
  bytes = without_bom(bytes);
  Prefiltered found;
  for_each_import(bytes, [&](std::string_view statement) {
    for_each_word(statement, [&](std::string_view word) {
      if (word == "import" || word == "from") return;
      found.import_words.push_back(hash_word(word));
      found.imports_sdk = found.imports_sdk || word == kSdkPackage;
      found.may_assert = found.may_assert || word == "assertions" || word == kSetupComplete ||
                         is_assertion_name(word);
    });
    add_relative_folders(statement, real_path, found);
    for (size_t star = 0; (star = statement.find('*', star)) != kNone; ++star) {
      found.has_star_import =
          found.has_star_import ||
          llvm::StringRef(statement.substr(0, star)).rtrim(" \t\r\n\\").ends_with("import");
    }
  });
  sort_unique(found.import_words);

  found.names_sdk = contains(bytes, kSdkPackage);
  found.may_assert = found.may_assert || found.names_sdk;
  if (found.may_assert) return found;
  std::optional<bool> has_getattr;
  for_each_assertion_name(bytes, [&](std::string_view name) {
    if (is_quoted(bytes, name) && !has_getattr && !is_filter_action(bytes, name))
      has_getattr = contains(bytes, "getattr(");
    found.may_assert =
        found.may_assert ||
        ((found.has_star_import || follows_a_dot(bytes, name)) && !is_in_prose(bytes, name)) ||
        has_getattr == true;
  });
  return found;
}

std::vector<uint32_t> imported_packages(std::string_view bytes) {
  bytes = without_bom(bytes);
  std::vector<uint32_t> names;
  bool loads_by_name = false;
  for_each_import(bytes, [&](std::string_view statement) {
    const std::string_view keyword = word_at(statement, 0);
    loads_by_name = loads_by_name || is_loader(keyword);
    statement.remove_prefix(keyword.size());
    if (keyword == "from") statement = statement.substr(0, find_word(statement, "import"));
    for_each_word(statement, [&](std::string_view word) {
      if (!follows_a_dot(statement, word)) names.push_back(hash_word(word));
    });
  });
  if (loads_by_name && contains(bytes, kAssertionsModule)) names.push_back(hash_word(kSdkPackage));
  sort_unique(names);
  return names;
}

}  // namespace assertcat::python
