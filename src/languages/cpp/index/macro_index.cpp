#include "languages/cpp/index/macro_index.h"

#include <algorithm>
#include <array>

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

using Role = WatchedWords::Role;

// "##" can build a name from pieces, so a piece this long stands for each name that it may start.
constexpr size_t kShortestPiece = 2;

// Marks, among the words that a macro uses, one that follows a "##".
constexpr std::string_view kPasted = "##";

constexpr auto kIdOfFile = [](const auto& definition) { return definition.file->id; };

// The words that "##" may put together.
class Pieces {
 public:
  explicit Pieces(std::span<const llvm::StringRef> words) : words_(words.begin(), words.end()) {
    for (const llvm::StringRef word : words) {
      size_t& longest = longest_[static_cast<unsigned char>(word.front())];
      longest = std::max(longest, word.size());
    }
  }

  [[nodiscard]] bool may_spell(llvm::StringRef name) const {
    llvm::SmallVector<bool, 64> spelled(name.size() + 1);  // each start of the name
    spelled[0] = true;
    for (size_t at = 0; at < name.size(); ++at) {
      if (!spelled[at]) continue;
      if (llvm::isDigit(name[at])) return true;  // a number may go on with any letters
      const size_t most =
          std::min(name.size() - at, longest_[static_cast<unsigned char>(name[at])]);
      for (size_t size = 1; size <= most; ++size) {
        if (words_.contains(name.substr(at, size))) spelled[at + size] = true;
      }
    }
    return spelled.back();
  }

 private:
  llvm::DenseSet<llvm::StringRef> words_;
  std::array<size_t, 256> longest_{};  // by the first byte
};

bool is_function_name(std::string_view name) {
  return name == kRawFunction || name == kSetupFunction || name == kSetupFunctionOfC;
}

}  // namespace

bool looks_like_macro(std::string_view name) {
  return name.size() > 2 && std::ranges::none_of(name, llvm::isLower);
}

MacroIndex::MacroIndex(const Files& files, const IncludeGraph& graph,
                       std::span<const File* const> members, std::span<const MacroFlag> flags)
    : graph_(graph), groups_(1) {
  llvm::DenseSet<const File*> included;
  for (const File* file : members)
    included.insert(graph[*file].includes.begin(), graph[*file].includes.end());
  for (const File* file : members) {
    InFile& in_file = files_[file];
    in_file.is_unit = file->is_source && !included.contains(file);
    index(*file, files.outline(*file), in_file);
  }
  for (const MacroFlag& flag : flags) {
    if (flag.name().empty()) continue;
    Macro& macro = define(flag.name(), flag.value(), {.file = nullptr}, false).second;
    traits_[macro.id].is_flag = true;
    macro.only_guards = false;
  }
  for (Entry& entry : macros_) {
    if (!entry.second.only_guards) sorted_.push_back(&entry);
    std::ranges::sort(entry.second.in_units, {}, kIdOfFile);
  }
  std::ranges::sort(sorted_, {}, [](const Entry* entry) { return entry->getKey(); });

  std::vector<std::string_view> cpp_calls = {kRawMacro, kRawFunction};
  llvm::append_range(cpp_calls, macros_of(Sdk::kCpp));
  find_wrappers(cpp_calls);
  // Second, since a C++ project may give its own wrappers these names.
  find_wrappers(macros_of(Sdk::kC));
  for (const std::string_view name : macros_of(Sdk::kC)) watch(name, Role::kMayAssert);
  for (const std::string_view name : cpp_calls) watch(name, Role::kMayAssert);
  for (const auto name : {kSetupFunction, kSetupFunctionOfC}) {
    watch(name, Role::kMayAssert);
  }
  for (const std::string_view name : unbalanced_) watch(name, Role::kShapesScopes);
}

void MacroIndex::index(const File& file, const Outline& outline, InFile& in_file) {
  using Kind = Outline::Line::Kind;
  // The guard's own definition is no line of the kind, and needs no condition.
  std::vector<size_t> macro_groups(outline.macros.size());
  in_file.include_groups.resize(outline.includes.size());
  size_t group = 0;
  size_t word = 0;
  for (const Outline::Line& line : outline.lines) {
    if (line.kind == Kind::kMacro) macro_groups[line.index] = group;
    if (line.kind == Kind::kInclude) in_file.include_groups[line.index] = group;
    if (line.kind == Kind::kEndif) group = groups_[group].outer;
    if (line.kind != Kind::kIf && line.kind != Kind::kElse) continue;
    if (line.kind == Kind::kIf || group == 0) {
      groups_.push_back({.outer = group});
      group = groups_.size() - 1;
    }
    for (; word < outline.condition_ends[line.index]; ++word)
      groups_[group].tested.push_back(&intern(outline.tested[word]));
  }
  for (const auto [line, line_group] : llvm::zip(outline.macros, macro_groups)) {
    Macro& macro =
        define(line.name, line.body, {.file = &file, .group = line_group}, in_file.is_unit).second;
    in_file.macros.push_back(macro.id);
    traits_[macro.id].is_guard |= line.name == outline.guard;
    ++traits_[macro.id].lines;
    macro.only_guards &= line.name == outline.guard;
    macro.ever_undefined |= line.undefines;
  }
}

void MacroIndex::add_tested_around(size_t include, const File& member,
                                   std::vector<std::string_view>& words) const {
  for (size_t group = files_.at(&member).include_groups[include]; group != 0;
       group = groups_[group].outer) {
    for (const auto* word : groups_[group].tested) words.push_back(word->getKey());
  }
}

MacroIndex::Entry& MacroIndex::define(std::string_view name, std::string_view body,
                                      Definition definition, bool in_unit) {
  const auto [found, is_new] =
      macros_.try_emplace(name, Macro{.id = static_cast<MacroId>(traits_.size())});
  if (is_new) traits_.emplace_back();
  Entry& entry = *found;
  definition.pastes = body.find(kPasted) != std::string_view::npos;
  int depth = 0;
  bool closes_first = false;
  RawLexer lexer(body, RawLexer::Directives::kNo);
  for (RawToken before, last; const RawToken token = lexer.next();
       before = std::exchange(last, token)) {
    depth += token.is('{') || token.is('(') ? 1 : token.is('}') || token.is(')') ? -1 : 0;
    closes_first |= depth < 0;
    entry.second.only_literals &= token.kind == RawToken::Kind::kLiteral;
    if (!token.is_word()) continue;
    llvm::StringMapEntry<Word>& word = intern(token.text);
    word.second.users.push_back(entry.getKey());
    definition.words.push_back(&word);
    if (before.is('#') && last.is('#')) {
      intern(std::string(kPasted).append(token.text)).second.users.push_back(entry.getKey());
    }
  }
  if (depth != 0 || closes_first) unbalanced_.push_back(entry.getKey());
  // Each command may give a flag another value.
  if (definition.file != nullptr || definition.pastes || !definition.words.empty())
    (in_unit ? entry.second.in_units : entry.second.definitions).push_back(std::move(definition));
  return entry;
}

std::optional<MacroId> MacroIndex::id_of(std::string_view name) const {
  const auto found = macros_.find(name);
  return found != macros_.end() ? std::optional(found->second.id) : std::nullopt;
}

Expansion MacroIndex::expansion_of(std::string_view word) const {
  if (watched_.role_of(word) != Role::kNone) return Expansion::kAnything;
  const auto found = macros_.find(word);
  if (found == macros_.end()) return Expansion::kItself;
  return found->second.only_literals ? Expansion::kLiterals : Expansion::kAnything;
}

llvm::StringMapEntry<MacroIndex::Word>& MacroIndex::intern(std::string_view word) {
  return *words_.try_emplace(word, Word{.id = words_.size()}).first;
}

std::span<const std::string_view> MacroIndex::users_of(std::string_view word) const {
  const auto found = words_.find(word);
  if (found == words_.end()) return {};
  return found->second.users;
}

void MacroIndex::find_wrappers(std::span<const std::string_view> calls) {
  std::vector<std::string_view> found;
  for (const std::string_view name : calls) {
    if (calls_.try_emplace(name, name).second) found.push_back(name);
  }
  for (size_t i = 0; i < found.size(); ++i) {
    std::vector<std::string_view> wrappers;
    llvm::append_range(wrappers, users_of(found[i]));
    std::ranges::sort(wrappers);
    for (const std::string_view name : wrappers) {
      if (!calls_.try_emplace(name, calls_.lookup(found[i])).second) continue;
      found.push_back(name);
      const Macro& macro = macros_[name];
      const auto in_header = [&](const Definition& definition) {
        return definition.file != nullptr && graph_[*definition.file].reaches_sdk &&
               !definition.file->is_source;
      };
      if (looks_like_macro(name) && !macro.ever_undefined &&
          std::ranges::any_of(macro.definitions, in_header)) {
        public_.insert(name);
      }
    }
  }
}

void MacroIndex::watch(std::string_view name, Role role) {
  std::vector<std::string_view> pending = {name};
  llvm::DenseSet<llvm::StringRef> seen;
  const auto add_users = [&](std::string_view word) {
    llvm::append_range(pending, users_of(word));
  };
  while (!pending.empty()) {
    const std::string_view next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) continue;
    if (watched_.add(next, role)) add_users(next);
    if (role != Role::kMayAssert || is_function_name(next)) continue;
    for (size_t size = kShortestPiece; size < next.size(); ++size) {
      if (watched_.add(next.substr(0, size), role)) add_users(next.substr(0, size));
      add_users(std::string(kPasted).append(next.substr(next.size() - size)));
    }
  }
}

Needs MacroIndex::needs_of(std::span<const std::string_view> words, const File& user) const {
  Needs needs;
  if (words.empty()) return needs;
  const bool is_unit = files_.at(&user).is_unit;
  const llvm::SetVector<llvm::StringRef> given(words.begin(), words.end());
  std::vector<llvm::StringRef> names(given.begin(), given.end());
  std::vector<bool> is_named(words_.size());
  llvm::SetVector<const File*> definers;
  llvm::DenseSet<const Entry*> expanded;
  llvm::DenseSet<size_t> passed_groups;
  bool pastes = false;
  const auto add = [&](const Words& more) {
    for (const auto* word : more) {
      if (!is_named[word->second.id]) names.push_back(word->getKey());
      is_named[word->second.id] = true;
    }
  };
  const auto expand = [&](const Entry& entry) {
    if (!expanded.insert(&entry).second) return;
    needs.macros.push_back(entry.second.id);
    std::span<const Definition> in_units = entry.second.in_units;
    if (is_unit) in_units = std::ranges::equal_range(in_units, user.id, {}, kIdOfFile);
    llvm::SmallVector<const File*> redefiners;
    for (const auto definitions : {std::span(entry.second.definitions), in_units}) {
      for (const auto& [file, group, body_pastes, body_words] : definitions) {
        if (file != nullptr && (redefiners.empty() || redefiners.back() != file))
          redefiners.push_back(file);
        pastes |= body_pastes;
        add(body_words);
        if (file != nullptr) definers.insert(file);
        for (size_t at = group; at != 0 && passed_groups.insert(at).second; at = groups_[at].outer)
          add(groups_[at].tested);
      }
    }
    if (redefiners.size() > 1) needs.redefiners.emplace_back(redefiners.begin(), redefiners.end());
  };
  // A letter such as `T` starts too many names to stand for them all.
  std::vector<const Entry*> after_letter;
  for (size_t whole = 0, piece = 0; whole < names.size();) {
    while (whole < names.size()) {
      if (const auto found = macros_.find(names[whole++]); found != macros_.end()) expand(*found);
    }
    while (pastes && piece < names.size()) {
      const llvm::StringRef start = names[piece++];
      auto entry = std::ranges::lower_bound(sorted_, start, {},
                                            [](const Entry* other) { return other->getKey(); });
      for (; entry != sorted_.end() && (*entry)->getKey().starts_with(start); ++entry) {
        if (start.size() >= kShortestPiece) {
          expand(**entry);
        } else {
          after_letter.push_back(*entry);
        }
      }
    }
    if (whole < names.size() || after_letter.empty()) continue;
    const Pieces pieces(names);
    for (const Entry* entry : after_letter) {
      if (!expanded.contains(entry) && pieces.may_spell(entry->getKey())) expand(*entry);
    }
  }
  needs.probes_headers =
      llvm::any_of(names, [](llvm::StringRef name) { return name.starts_with("__has_include"); });
  needs.files.assign(definers.begin(), definers.end());
  return needs;
}

}  // namespace assertcat::cpp
