#include "languages/go/resolve/names.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/go/text/grammar_gaps.h"
#include "languages/go/text/literals.h"
#include "support/text.h"

extern "C" const TSLanguage* tree_sitter_go();

namespace assertcat::go {
namespace {

using llvm::StringRef;
using Type = Observation::Type;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxItemBytes = size_t{4} << 20;
constexpr size_t kMaxNesting = 500;
// More than the SDK has functions. Without an index, many wrappers take quadratic time.
constexpr size_t kSearchesBeforeIndex = 50;

template <class Place>
void add_words(StringRef text, Place place, llvm::StringMap<std::vector<Place>>& index) {
  while (text = text.drop_until(is_name_byte), !text.empty()) {
    const StringRef word = text.take_while(is_name_byte);
    text = text.drop_front(word.size());
    if (llvm::isDigit(word.front())) continue;
    std::vector<Place>& places = index[word];
    if (places.empty() || places.back() != place) places.push_back(place);
  }
}

bool is_past_limits(const TopLevelItem& item) {
  return item.end - item.begin > kMaxItemBytes || item.depth > kMaxNesting;
}

// Undoes its changes when it ends.
class PatchedText {
 public:
  PatchedText(std::string& text, std::vector<Patch> patches)
      : text_(text), patches_(std::move(patches)) {
    for (Patch& patch : patches_) std::swap(text_[patch.offset], patch.byte);
  }
  ~PatchedText() {
    for (const Patch& patch : llvm::reverse(patches_)) text_[patch.offset] = patch.byte;
  }

 private:
  std::string& text_;
  std::vector<Patch> patches_;
};

// Whether the name is looked up in the blocks around it, and none of the local ones has it.
bool is_free(Code name) {
  const Node parent = name->parent();
  if (name->is("field_identifier") || name.item->binding_of(name.node) != nullptr) return false;
  return name->field_name() != "name" && parent.field_name() != "key";
}

bool is_qualified(Node node) { return node.is("selector_expression") || node.is("qualified_type"); }

}  // namespace

Names::Names(Program& program, Catalog& catalog)
    : program_(program), catalog_(catalog), parser_(tree_sitter_go()) {}

Names::Outline Names::make_outline(File& file) {
  const std::string_view text = program_.text_of(file);
  Outline outline{&file, LineIndex(text)};
  if (file.fault.empty()) outline.top_level = split_top_level(text, kLexicalRules, file.header.end);
  outline.items.resize(outline.top_level.items.size());
  return outline;
}

Names::Outline& Names::outline_of(File& file) {
  if (const auto known = outlines_.find(&file); known != outlines_.end()) return known->second;
  return outlines_.emplace(&file, make_outline(file)).first->second;
}

// parse() patches a file's text, so each file has one thread.
void Names::parse_uses_of_sdk(std::span<File* const> files, const Workers& workers) {
  std::vector<std::optional<Outline>> outlines(files.size());
  std::vector<std::optional<Parser>> parsers(workers.jobs());
  workers.for_each("Parsing Go", files.size(), [&](size_t item, unsigned worker) {
    File& file = *files[item];
    Outline& outline = outlines[item].emplace(make_outline(file));
    const auto import = std::ranges::find(file.imports, kAssertPackage, &Import::path);
    if (import == file.imports.end()) return;
    if (!parsers[worker]) parsers[worker].emplace(tree_sitter_go());
    const std::string qualifier = import->name + '.';
    const StringRef text = program_.text_of(file);
    for (const auto [index, range] : llvm::enumerate(outline.top_level.items)) {
      if (contains(text.slice(range.begin, range.end), qualifier)) {
        parse({&outline, index}, *parsers[worker]);
      }
    }
  });
  for (std::optional<Outline>& outline : outlines) {
    outlines_.emplace(outline->file, std::move(*outline));
  }
}

std::vector<File*> Names::files_to_search(std::string_view word, Vendored vendored) {
  FileIndex& index = file_indexes_[vendored];
  if (!index.files_by_word.empty()) return index.files_by_word.lookup(word);
  std::vector<File*> files;
  for (File& file : program_.files()) {
    if (file.package != nullptr && (vendored == Vendored::kWith || !file.package->is_vendored))
      files.push_back(&file);
  }
  if (++index.searches == kSearchesBeforeIndex && program_.shortcuts() == Shortcuts::kOn) {
    for (File* file : files) add_words(program_.text_of(*file), file, index.files_by_word);
  }
  return files;
}

const Item* Names::parse(Place place, Parser& parser) {
  const auto [outline, index] = place;
  const TopLevelItem& range = outline->top_level.items[index];
  std::unique_ptr<Item>& item = outline->items[index];
  if (item != nullptr || is_past_limits(range)) return item.get();
  std::string& text = program_.text_of(*outline->file);
  // The grammar wants a line break after a declaration.
  const size_t end = range.end + 2;
  const PatchedText ended(text, {{end - 2, '\n'}, {end - 1, '\n'}});
  item = std::make_unique<Item>(*outline->file, parser, text, range.begin, end);
  if (item->error_offset()) {
    const PatchedText patched(text,
                              patches_for_grammar(StringRef(text).take_front(end), range.begin));
    item = std::make_unique<Item>(*outline->file, parser, text, range.begin, end);
  }
  return item.get();
}

void Names::report(Outline& outline, size_t offset, Type type, std::string detail) {
  const File& file = *outline.file;
  if (!is_reported(file) || (file.package->is_hidden && !file.package->is_linked())) return;
  Location location = outline.lines.location_of(file.source.path, offset, offset);
  location.end = {};
  catalog_.observations.push_back({std::move(location), type, std::move(detail)});
}

void Names::check_syntax(File& file) {
  Outline& outline = outline_of(file);
  if (!file.fault.empty()) {
    report(outline, file.header.is_valid ? 0 : file.header.end, Type::kSyntaxError, file.fault);
  } else if (const std::optional<size_t> error = outline.top_level.error_offset) {
    report(outline, *error, Type::kSyntaxError,
           "this bracket, literal or comment lacks its other end");
  }
}

std::vector<size_t> Names::items_holding(File& file, std::string_view word) {
  const StringRef text = program_.text_of(file);
  Outline& outline = outline_of(file);
  const std::vector<TopLevelItem>& items = outline.top_level.items;
  if (++outline.searches == kSearchesBeforeIndex && program_.shortcuts() == Shortcuts::kOn) {
    for (const auto [index, item] : llvm::enumerate(items)) {
      add_words(text.slice(item.begin, item.end), index, outline.items_by_word);
    }
  }
  if (!outline.items_by_word.empty()) return outline.items_by_word.lookup(word);
  std::vector<size_t> found;
  for (const auto [index, item] : llvm::enumerate(items)) {
    if (find_word(text.take_front(item.end), word, item.begin) != kNone) found.push_back(index);
  }
  return found;
}

std::vector<Code> Names::mentions(File& file, std::string_view word) {
  const std::string_view text = program_.text_of(file);
  if (!outlines_.contains(&file) && find_word(text, word) == kNone) return {};
  Outline& outline = outline_of(file);
  const bool is_broken = !file.fault.empty() || outline.top_level.error_offset;
  if (is_broken && find_word(text, word) != kNone) check_syntax(file);
  std::vector<Code> found;
  for (const size_t index : items_holding(file, word)) {
    const Item* item = parse({&outline, index}, parser_);
    if (item == nullptr) {
      report(outline, outline.top_level.items[index].begin, Type::kUnreadable,
             fmt::format("this declaration is past the limits of {} MiB and {} nested brackets",
                         kMaxItemBytes >> 20, kMaxNesting));
    } else if (const std::optional<size_t> error = item->error_offset()) {
      report(outline, *error, Type::kSyntaxError, "this declaration does not parse");
    } else {
      for (const Node node : item->mentions(word)) found.push_back({item, node});
    }
  }
  return found;
}

std::vector<Code> Names::references_to(File& file, const Import& import, std::string_view name) {
  std::vector<Code> found;
  for (const Code mention : mentions(file, name)) {
    const Code parent = mention.at(mention->parent());
    if (is_free(mention)) {
      if (import.name == ".") found.push_back(mention);
    } else if (const Import* used = import_in(parent);
               used != nullptr && used->path == import.path && used->name == import.name) {
      found.push_back(parent);
    }
  }
  return found;
}

std::vector<Code> Names::references_to(const Declaration& declared) {
  std::vector<Code> found;
  if (declared.scope) {
    for (const Node use : declared.uses) {
      if (use.parent().field_name() != "key") found.push_back(declared.name.at(use));
    }
    return found;
  }
  const Package& package = *declared.name.file().package;
  const std::string_view name = declared.name->text();
  for (File* file : package.files) {
    std::ranges::copy_if(mentions(*file, name), std::back_inserter(found), is_free);
  }
  if (!may_be_exported(name)) return found;
  for (File* file : package.importers) {
    for (const Import& import : file->imports) {
      if (import.package == &package) llvm::append_range(found, references_to(*file, import, name));
    }
  }
  return found;
}

const Import* Names::import_in(Code qualified) {
  if (!is_qualified(qualified.node)) return nullptr;
  const Code qualifier = qualified.inner();
  if (!qualifier->kind().ends_with("identifier") || !is_free(qualifier)) return nullptr;
  const std::vector<Import>& imports = qualified.file().imports;
  const auto found = std::ranges::find(imports, qualifier->text(), &Import::name);
  return found == imports.end() ? nullptr : &*found;
}

// Each word that may be declared by an item: in a function, those before its body.
const llvm::StringMap<std::vector<Names::Place>>& Names::index_of(const Package& package) {
  const auto [entry, is_new] = indexes_.try_emplace(&package);
  if (!is_new) return entry->second;
  for (File* file : package.files) {
    Outline& outline = outline_of(*file);
    for (const auto [index, range] : llvm::enumerate(outline.top_level.items)) {
      if (is_past_limits(range)) continue;
      StringRef rest = StringRef(program_.text_of(*file)).slice(range.begin, range.end);
      if (rest.consume_front("func") && program_.shortcuts() == Shortcuts::kOn) {
        const StringRef head = rest.take_front(rest.find('(', rest.find_first_not_of(" \t\r") + 1));
        if (!head.contains('/') && rest.substr(head.size()).starts_with("(") &&
            head.count('(') == head.count(')')) {
          rest = head;
        }
      }
      add_words(rest, Place{&outline, index}, entry->second);
    }
  }
  return entry->second;
}

// Files for different builds may each declare the name. Only a file that is not built itself may
// take it from another that is not.
const Declaration* Names::find(const Package& package, std::string_view receiver,
                               std::string_view name, const File& user) {
  const auto [entry, is_new] = declarations_.try_emplace({&package, name});
  if (is_new) {
    for (const Place& place : index_of(package).lookup(name)) {
      const Item* item = parse(place, parser_);
      for (const Node node : item->mentions(name)) {
        const Declaration* declared = item->binding_of(node);
        if (declared == nullptr || declared->scope) continue;
        entry->second[receiver_type_of(declared->owner.node)].push_back(declared);
      }
    }
  }
  const std::vector<const Declaration*>& all = entry->second[receiver];
  const Declaration* built = nullptr;
  for (const Declaration* declared : all) {
    if (&declared->name.file() == &user) return declared;
    if (declared->name.file().left_out == LeftOut::kNo) built = declared;
  }
  const bool may_be_unbuilt = user.left_out != LeftOut::kNo || !receiver.empty();
  return built == nullptr && may_be_unbuilt && all.size() == 1 ? all.front() : built;
}

const Declaration* Names::declaration_of(Code name) {
  const File& file = name.file();
  if (const Import* import = import_in(name)) {
    if (import->package == nullptr || !import->is_proved) return nullptr;
    return find(*import->package, "", name->children().back().text(), file);
  }
  if (!name->is("identifier") && !name->is("type_identifier")) return nullptr;
  if (const Declaration* bound = name.item->binding_of(name.node)) return bound;
  if (const Declaration* own = find(*file.package, "", name->text(), file)) return own;
  for (const Import& import : file.imports) {
    if (import.name != "." || import.package == nullptr || !import.is_proved ||
        !may_be_exported(name->text())) {
      continue;
    }
    if (const Declaration* found = find(*import.package, "", name->text(), file)) return found;
  }
  return nullptr;
}

void Names::report_unread_mentions(Code name) {
  const Import* import = import_in(name);
  const Package* package = import != nullptr ? import->package : name.file().package;
  const std::string_view word = import != nullptr ? name->children().back().text() : name->text();
  if (package == nullptr || !undeclared_.emplace(package, word).second) return;
  for (File* file : package->files) mentions(*file, word);
}

const Declaration* Names::method_of(const Declaration& type, std::string_view name) {
  const File& file = type.name.file();
  return type.scope ? nullptr : find(*file.package, type.name->text(), name, file);
}

Location Names::location_of(Code code) {
  return outline_of(code.file())
      .lines.location_of(code.file().source.path, code->begin(), code->end());
}

}  // namespace assertcat::go
