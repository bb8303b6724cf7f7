#include "languages/rust/crates/files.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "languages/rust/cargo/reachable.h"
#include "languages/rust/crates/procedural.h"
#include "languages/rust/syntax/spaces.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::rust {
namespace {

constexpr uint64_t kMaxSearchedBytes = uint64_t{128} << 20;
constexpr size_t kMaxLexedMebibytes = 16;
constexpr size_t kEverything = SIZE_MAX;  // as a count of wanted words

// What build scripts write, as in target/debug/build/NAME/out/.
bool is_generated(std::string_view path) {
  return contains(path, "/build/") && contains(path, "/out/");
}

// Images do not keep these for us. A crate there is read only if a `mod` leads into it.
bool is_in_cache(std::string_view path) {
  return contains(path, "cargo/registry/") || contains(path, "rustup/toolchains/");
}

// Notes the macros that the file defines, and what each group holds.
void index_tokens(File& file, const std::optional<std::vector<size_t>>& places) {
  using enum Token::Contents;
  std::vector<Token>& tokens = file.lexed.tokens;
  size_t later_places = places ? places->size() : 0;  // the first that is not before the token
  size_t next_definition = SIZE_MAX;
  for (size_t index = tokens.size(); index-- > 0;) {
    Token& token = tokens[index];
    if (token.is_any({"mod", "macro_rules"})) next_definition = index;
    if (token.is("macro_rules") && index + 3 < tokens.size()) {
      file.macro_names.push_back(&tokens[index + 2]);
    }
    if (!token.is_group()) continue;
    if (next_definition <= index + token.inner) {
      token.contents = kModuleOrMacro;
    } else if (places) {
      const size_t begin = token.begin - file.excerpt.text.data();
      while (later_places > 0 && (*places)[later_places - 1] >= begin) --later_places;
      if (later_places == places->size() || (*places)[later_places] >= begin + token.size) {
        token.contents = kNoWantedWord;
      }
    }
  }
}

// Whole, if there are no places to cut it by.
void load_text(File& file, SourceText source, std::optional<std::vector<size_t>> places) {
  file.is_loaded = true;
  file.lines.reset();
  file.macro_names.clear();
  file.lexed = {};
  if (source.was_utf16) {
    file.lexed.error = LexError{"it is not UTF-8, but UTF-16"};
  } else if (!is_utf8(source.text)) {
    file.lexed.error = LexError{"it is not UTF-8"};
  } else if (source.text.size() > kMaxLexedMebibytes << 20) {
    file.lexed.error =
        LexError{.reason = fmt::format("it is larger than the limit of {} MiB", kMaxLexedMebibytes),
                 .is_past_limit = true};
  }
  std::optional<Excerpt> excerpt =
      places && !file.lexed.error ? excerpt_of(source.text, *places) : std::nullopt;
  file.excerpt = excerpt ? std::move(*excerpt) : Excerpt{std::move(source.text)};
  if (file.lexed.error) return;
  file.lexed = lex(file.excerpt.text);
  index_tokens(file, places);
}

}  // namespace

Location File::location_of(StringRef span) {
  if (!lines) lines.emplace(excerpt.text);
  const size_t begin = span.begin() - excerpt.text.data();
  Location location =
      lines->location_of(source != nullptr ? source->path : real_path, begin, begin + span.size());
  const int lines_cut = excerpt.lines_cut_before(begin);
  location.line += lines_cut;
  location.end.line += lines_cut;
  return location;
}

Files::Files(const Sources& sources, Packages& packages, const Suspects& asserting,
             const Workers& workers)
    : sources_(sources), workers_(workers), shortcuts_(sources.shortcuts) {
  sdk_names_.add(kSdkCrate);
  for (const DescribedWrapper& wrapper : sources.build.wrappers) sdk_names_.add(wrapper.name);
  for (const StringRef word : asserting.names()) want(word);
  for (const StringRef word : kOutreachingWords) want(word);
  sought_.add(kSdkCrate);
  sought_.add("as");
  for (const Package& package : packages.all()) {
    if (package.is_downloaded) continue;
    for (const Dependency& dependency : package.dependencies) {
      if (dependency.package != nullptr) sought_.add(dependency.name);
    }
    if (package.library() != nullptr) sought_.add(package.library()->name);
  }
  std::vector<File*> procedural;
  std::vector<File*> others;
  for (size_t index = 0; index < sources.own.size(); ++index) {
    const SourceFile& source = sources.own[index];
    const auto [entry, is_new] = files_.try_emplace(
        source.real_path, File{source.real_path, &source, packages.owner_of(index)});
    File& file = entry->second;
    file.is_procedural = file.package != nullptr && file.package->is_procedural;
    if (!is_new || is_in_cache(source.real_path)) continue;
    (file.is_procedural ? procedural : others).push_back(&file);
  }
  // The manifests alone tell of most, which are then read only once.
  find_needed(packages);
  // Procedural macros come first, so that the other files are searched for their names at once.
  read_all("Searching Rust", procedural);
  for (const Package& package : packages.all()) {
    if (!package.is_procedural) continue;
    procedural_folders_.insert(package.folder);
    for (const StringRef name : find_procedural_macros(of_procedural(package), asserting).names) {
      want(name);
    }
  }
  read_all("Searching Rust", others);
  find_needed(packages);
  llvm::append_range(others, procedural);
  std::erase_if(others, [&](const File* file) { return file->words || !is_relevant(*file); });
  read_all("Reading Rust", others);
}

void Files::find_needed(Packages& packages) {
  Edges uses;
  Edges users;
  llvm::DenseSet<const Package*> in_use = {nullptr};
  for (const Package& package : packages.all()) {
    if (!package.is_downloaded && !package.is_sdk) in_use.insert(&package);
    for (const Dependency& dependency : package.dependencies) {
      if (dependency.package == nullptr) continue;
      uses.emplace(&package, dependency.package);
      users.emplace(dependency.package, &package);
    }
  }
  add_reachable(in_use, uses);

  needed_.clear();
  needed_.insert(&packages.sdk());
  for (const auto& [path, file] : files_) {
    if (file.names_sdk) needed_.insert(file.package);
  }
  for (const Package& package : packages.all()) {
    if (package.asserts_through_precept) needed_.insert(&package);
  }
  add_reachable(needed_, users);
  for (const Package& package : packages.all()) {
    if (package.is_sdk || !in_use.contains(&package)) needed_.erase(&package);
  }
  // The user's other packages may hold their constants and macros.
  std::erase_if(uses,
                [](const auto& edge) { return edge.second->is_downloaded || edge.second->is_sdk; });
  add_reachable(needed_, uses);
}

bool Files::is_relevant(const File& file) const {
  return matters(file.package) && (!is_generated(file.real_path) || file.names_sdk);
}

bool Files::is_stale(const File& file) const {
  if (!file.words || file.words_wanted == kEverything) return false;
  return shortcuts_ == Shortcuts::kOff || wanted_.may_be_in(*file.words, file.words_wanted);
}

bool Files::is_any_stale() const {
  return llvm::any_of(files_, [&](const auto& entry) { return is_stale(entry.second); });
}

void Files::want(StringRef word) {
  wanted_.add(word);
  sought_.add(word);
}

Suspects Files::wanted() const {
  Suspects names;
  for (const StringRef word : wanted_.words()) names.add(word);
  return names;
}

// Foresees most of the names that will turn out to be wanted, which saves starting again.
void Files::want_wrappers() {
  Suspects wrappers = wanted();
  for (const auto& [path, file] : files_) {
    for (const Rename& rename : file.renames) wrappers.define(rename.alias, StringRef(rename.name));
    for (const Token* name : file.macro_names) wrappers.define(name->text(), name[1].inside());
  }
  for (const StringRef name : wrappers.names()) want(name);
}

void Files::reload_stale() {
  want_wrappers();
  std::vector<File*> stale;
  for (auto& [path, file] : files_) {
    file.is_in_crate = false;
    if (is_stale(file)) {
      stale.push_back(&file);
    } else {
      file.words_wanted = std::max(file.words_wanted, wanted_.size());
    }
  }
  read_all("Reading Rust", stale);
}

void Files::read_all(std::string_view label, const std::vector<File*>& files) {
  for (File* file : files) unindex(*file);
  workers_.for_each(label, files.size(), [&](size_t item, unsigned) {
    File& file = *files[item];
    SourceText source = read(file);
    if (!file.words && !is_relevant(file)) {
      file.names_sdk = sdk_names_.size() == 1 ? contains(source.text, kSdkCrate)
                                              : !sdk_names_.search(source.text).found.empty();
      if (!is_relevant(file)) return;
    }
    search(file, std::move(source), Load::kIfWanted);
  });
  for (File* file : files) index(*file);
}

void Files::read_one(File& file, Load load) {
  unindex(file);
  search(file, read(file), load);
  index(file);
}

SourceText Files::read(File& file) const {
  ErrorOr<std::string> bytes = sources_.files.read(file.real_path, kMaxSearchedBytes);
  if (!bytes) {
    file.read_error = describe_read_error(bytes.getError(), kMaxSearchedBytes);
    return {};
  }
  SourceText source = normalize_source(std::move(*bytes));
  make_spaces_ascii(source.text);
  return source;
}

void Files::search(File& file, SourceText source, Load load) const {
  const StringRef text = source.text;
  WordSet::Search found = sought_.search(text);
  Mentions mentions = mentions_among(found.found, text, wanted_);
  file.names_sdk |= llvm::any_of(
      found.found, [&](StringRef word) { return word != "as" && sdk_names_.contains(word); });
  file.words = std::move(found.all);
  file.words_wanted = wanted_.size();
  file.size = text.size();
  file.is_utf16 = source.was_utf16;
  file.renames = std::move(mentions.renames);
  file.may_declare_modules = llvm::any_of(
      mentions.places, [&](size_t place) { return first_word(text.substr(place)) == "mod"; });
  if (shortcuts_ == Shortcuts::kOff || file.is_procedural) {
    file.words_wanted = kEverything;
    load_text(file, std::move(source), std::nullopt);
  } else if (load == Load::kAlways || file.is_loaded || file.names_sdk || file.is_utf16 ||
             mentions.has_wanted_word) {
    load_text(file, std::move(source), std::move(mentions.places));
  }
}

void Files::index(File& file) {
  if (file.is_loaded) by_address_[file.excerpt.text.data()] = &file;
  byte_count_ += file.size;
}

void Files::unindex(File& file) {
  if (file.is_loaded) by_address_.erase(file.excerpt.text.data());
  byte_count_ -= file.size;
}

std::vector<File*> Files::of_procedural(const Package& package) {
  const std::string start = package.folder.ends_with('/') ? package.folder : package.folder + '/';
  std::vector<File*> found;
  for (auto& [path, file] :
       llvm::make_range(files_.lower_bound(start), files_.lower_bound(start + '\xff'))) {
    if (file.package == &package || file.source == nullptr) found.push_back(&file);
  }
  return found;
}

// `include!` and `#[path]` take a file of any name, even one that the walk gives to C++.
const SourceFile* Files::source_of_included(const std::string& real_path) {
  if (others_.empty()) {
    for (const SourceFile& other : sources_.others) others_.try_emplace(other.real_path, &other);
  }
  if (const SourceFile* other = others_.lookup(real_path)) return other;
  if (!is_within(real_path, sources_.catalog)) return nullptr;
  std::string path = StringRef(real_path).substr(sources_.catalog.size()).ltrim('/').str();
  if (sources_.is_excluded && sources_.is_excluded(path)) return nullptr;
  return &included_.emplace_back(SourceFile{std::move(path), real_path});
}

File* Files::open(const std::string& path) {
  // The path of a file that we know has no link in it.
  auto known = files_.find(path);
  if (known == files_.end()) {
    const ErrorOr<Resolved> found = resolve(sources_.files, path);
    if (!found || found->status.type != FileType::kRegular) return nullptr;
    known = files_.try_emplace(found->path, File{found->path}).first;
  }
  File& file = known->second;
  if (!file.words) {
    if (!file.real_path.ends_with(".rs")) file.source = source_of_included(file.real_path);
    file.is_procedural |=
        file.package == nullptr && is_within_any(file.real_path, procedural_folders_);
    read_one(file, Load::kIfWanted);
  }
  return &file;
}

void Files::load(File& file) {
  if (!file.is_loaded) read_one(file, Load::kAlways);
}

File& Files::holding(const char* place) const {
  return *std::prev(by_address_.upper_bound(place))->second;
}

}  // namespace assertcat::rust
