#include "languages/python/syntax/module.h"

#include <algorithm>

#include "languages/python/syntax/parser.h"
#include "languages/python/syntax/words.h"

namespace assertcat::python {
namespace {

// Indexing a file costs about as much as this many searches of it.
constexpr int kSearchesBeforeIndex = 64;
// A table of texts holds most words, and none of them in its code.
constexpr size_t kLongLineBytes = 4096;

bool mentions_a_name(NodeKind kind) {
  using enum NodeKind;
  return kind == kName || kind == kAttribute || kind == kDef || kind == kClass ||
         kind == kParameter || kind == kCapture || kind == kImport;
}

void sort_by_place(std::span<const Node*> nodes) {
  std::ranges::sort(nodes, {}, [](const Node* node) { return std::pair(node->begin, node->end); });
}

std::optional<SyntaxError> find_invisible_in_code(std::string_view text,
                                                  std::span<const Line> lines) {
  constexpr size_t kNone = std::string_view::npos;
  if (find_invisible(text) == kNone) return std::nullopt;
  for (const Line& line : lines) {
    if (const size_t at = find_invisible(flatten(text, line).code); at != kNone) {
      return SyntaxError{line.begin + at,
                         "an invisible character, such as a byte order mark, stands in the code"};
    }
  }
  return std::nullopt;
}

}  // namespace

Module::Module(const SourceFile& file, SourceText source, Shortcuts shortcuts)
    : file_(file), shortcuts_(shortcuts), source_(std::move(source)) {
  if (!source_.error.empty()) {
    damage_ = {{.file = file.path, .line = source_.error_line},
               Observation::Type::kUnreadable,
               source_.error};
    return;
  }
  Lines split = split_lines(source_.text);
  lines_ = std::move(split.lines);
  if (!split.error) split.error = find_invisible_in_code(source_.text, lines_);
  if (split.error) {
    const Position at = line_index().position_at(split.error->offset);
    damage_ = {{.file = file.path, .line = at.line, .column = at.column},
               Observation::Type::kSyntaxError,
               split.error->message};
  }
  for (int line = 0; line < std::ssize(lines_); ++line) {
    if (lines_[line].kind == LineKind::kImport && source_.text[lines_[line].end - 1] == '*')
      star_lines_.push_back(line);
  }
  if (shortcuts == Shortcuts::kOn) return;
  for (int line = 0; line < std::ssize(lines_); ++line) statement(line);
  word_index();
}

std::string_view Module::text_of(const Node& node) const {
  return std::string_view(source_.text).substr(node.begin, node.end - node.begin);
}

std::string_view Module::text_of_lines(int first, int end) const {
  return llvm::StringRef(source_.text).slice(lines_[first].begin, lines_[end - 1].end);
}

std::string_view Module::defined_name(int line) const {
  const std::string_view text = source_.text;
  const size_t begin = lines_[line].begin;
  return word_at(text, skip_blanks(text, begin + word_at(text, begin).size()));
}

const Node& Module::statement(int line) {
  const Node* known = statements_.lookup(line);
  return known != nullptr ? *known : parse(line, flatten(source_.text, lines_[line]));
}

const Node& Module::subject(int line) {
  const Node& root = statement(line);
  if (root.children.empty()) return root;
  return lines_[line].kind == LineKind::kCase ? root.last() : root[0];
}

const Node& Module::parse(int line, FlatLine flat) {
  const Node& root =
      parse_line({source_.text, lines_[line], line, this, memory_, shortcuts_}, std::move(flat));
  statements_[line] = &root;
  (void)root.any([&](const Node& node) {
    if (!mentions_a_name(node.kind)) return false;
    const auto add = [&](std::string_view name) {
      if (Name& entry = names_[name]; !entry.is_complete) entry.mentions.nodes.push_back(&node);
    };
    add(node.text);
    if (node.is(NodeKind::kImport) && node.children.size() == 2 && node[1].text != node.text) {
      add(node[1].text);
    }
    return false;
  });
  return root;
}

std::span<const std::pair<uint32_t, int>> Module::word_index() {
  if (searches_ > kSearchesBeforeIndex) return word_index_;
  for (int line = 0; line < std::ssize(lines_); ++line) {
    const size_t begin = lines_[line].begin;
    for_each_word(std::string_view(source_.text).substr(begin, lines_[line].end - begin),
                  [&](std::string_view word) { word_index_.emplace_back(hash_word(word), line); });
  }
  std::ranges::sort(word_index_);
  word_index_.erase(std::unique(word_index_.begin(), word_index_.end()), word_index_.end());
  word_index_.shrink_to_fit();
  searches_ = kSearchesBeforeIndex + 1;
  return word_index_;
}

std::vector<int> Module::lines_with(std::string_view word) {
  std::vector<int> found;
  if (searches_ >= kSearchesBeforeIndex) {
    const std::span index = word_index();
    const uint32_t hash = hash_word(word);
    for (auto entry = std::ranges::lower_bound(index, std::pair(hash, 0));
         entry != index.end() && entry->first == hash; ++entry) {
      found.push_back(entry->second);
    }
    return found;
  }
  ++searches_;
  for (size_t at = 0; (at = find_word(source_.text, word, at)) != std::string::npos;) {
    const auto line =
        std::ranges::partition_point(lines_, [&](const Line& each) { return each.end <= at; });
    if (line == lines_.end()) break;
    if (line->begin <= at) found.push_back(static_cast<int>(line - lines_.begin()));
    at = line->begin <= at ? line->end : line->begin;
  }
  return found;
}

// Null if the name stands only in its strings and comments.
const Node* Module::parse_if_in_code(int line, std::string_view name) {
  if (const auto known = long_lines_.find(line);
      known != long_lines_.end() && find_word(known->second, name) == std::string::npos)
    return nullptr;
  FlatLine flat = flatten(source_.text, lines_[line]);
  if (find_word(flat.code, name) == std::string::npos) {
    if (flat.code.size() > kLongLineBytes) long_lines_[line] = std::move(flat.code);
    return nullptr;
  }
  const Node* known = statements_.lookup(line);
  return known != nullptr ? known : &parse(line, std::move(flat));
}

const Mentions& Module::mentions(std::string_view name) {
  auto& keyed = *names_.try_emplace(name).first;
  Name& entry = keyed.getValue();
  if (entry.is_complete) return entry.mentions;
  entry.mentions.name = keyed.getKey();
  for (const int line : name.empty() ? std::vector<int>() : lines_with(name)) {
    const Node* root = statements_.lookup(line);
    if (root != nullptr && !root->is(NodeKind::kUnparsed)) continue;
    root = parse_if_in_code(line, name);
    if (root != nullptr && root->is(NodeKind::kUnparsed)) entry.mentions.unparsed.push_back(root);
  }
  sort_by_place(entry.mentions.nodes);
  entry.is_complete = true;
  return entry.mentions;
}

Nodes Module::some_mentions(std::string_view name, LineFilter passes) {
  const Name& entry = names_[name];
  for (const int line : entry.is_complete || name.empty() ? std::vector<int>() : lines_with(name)) {
    if (!statements_.contains(line) && passes(*this, line, name)) parse_if_in_code(line, name);
  }
  Nodes found(entry.mentions.nodes.begin(), entry.mentions.nodes.end());
  sort_by_place(found);
  return found;
}

std::vector<const Node*> Module::imports_with(std::string_view word) {
  std::vector<const Node*> imports;
  for (const int line : lines_with(word)) {
    if (lines_[line].kind != LineKind::kImport) continue;
    for (const Node* node : statement(line).children) {
      if (node->is(NodeKind::kImport)) imports.push_back(node);
    }
  }
  return imports;
}

std::span<const Node* const> Module::star_imports() {
  if (star_imports_) return *star_imports_;
  star_imports_.emplace();
  for (const int line : star_lines_) {
    if (subject(line).is(NodeKind::kImport)) star_imports_->push_back(&subject(line));
  }
  return *star_imports_;
}

}  // namespace assertcat::python
