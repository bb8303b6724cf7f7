#include "languages/cpp/index/project.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>

#include "languages/cpp/index/circles.h"
#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"

namespace assertcat::cpp {

Project::Project(Files& files, const Prefiltered& prefiltered, std::vector<MacroFlag> flags,
                 const Workers& workers)
    : files_(files),
      graph_(prefiltered.graph),
      search_(files, graph_),
      any_path_(prefiltered.any_path),
      workers_(workers),
      flags_(std::move(flags)),
      uses_c_sdk_(prefiltered.uses_c_sdk),
      id_limit_(files.count()),
      is_member_(id_limit_),
      is_included_(id_limit_),
      constants_(id_limit_) {
  table_.grow(id_limit_);
  admit(prefiltered.candidates);
  admit_callers_of_wrappers();
  make_excerpts();
  drop_circular_leading_includes();
  examine_includers_of_fragments();
  workers.for_each("Tracing C++ macros", members_.size(),
                   [&](size_t item, unsigned) { find_needs(*members_[item]); });

  namespaces_.insert("std");
  for (const File* file : members_) {
    for (const std::string& name : files.outline(*file).namespaces) namespaces_.insert(name);
  }
  for (const File* file : members_) {
    for (const std::string& name : files.outline(*file).classes) namespaces_.erase(name);
    note_reserved_words(table_[*file].examined ? table_[*file].excerpt
                                               : files.outline(*file).directives);
  }
  for (const MacroFlag& flag : flags_) note_reserved_words(flag.text);
}

void Project::admit(std::span<const File* const> roots) {
  const size_t first = members_.size();
  const auto add = [&](const File* file) {
    if (graph_[*file].system || graph_[*file].is_sdk || is_member_[file->id]) return;
    is_member_[file->id] = true;
    members_.push_back(file);
  };
  std::ranges::for_each(roots, add);
  for (size_t i = first; i < members_.size(); ++i) {
    for (const File* header : graph_[*members_[i]].includes) {
      is_included_[header->id] = true;
      // A copy of the SDK's header is no member, and leads to its stand-in.
      if (graph_[*header].is_sdk) is_included_[files_.sdk(graph_[*header].sdk()).id] = true;
      add(header);
    }
  }
  workers_.for_each("Outlining C++", members_.size() - first,
                    [&](size_t item, unsigned) { (void)files_.outline(*members_[first + item]); });
  std::ranges::sort(members_, {},
                    [](const File* file) { return std::tie(file->path, file->real_path); });
  macros_.emplace(files_, graph_, members_, flags_);
}

// A file may get its wrappers from a precompiled header, which only the build knows of.
void Project::admit_callers_of_wrappers() {
  const llvm::StringSet<>& wrappers = macros_->public_wrappers();
  if (wrappers.empty()) return;
  const auto is_wrapper = [&](std::string_view word) {
    return macros_->watched().role_of(word) != WatchedWords::Role::kNone && wrappers.contains(word);
  };
  std::vector<const File*> callers(files_.sources().begin(), files_.sources().end());
  std::erase_if(callers, [&](const File* file) {
    return graph_[*file].system || graph_[*file].is_sdk || is_member_[file->id];
  });
  workers_.for_each("Reading C++", callers.size(), [&](size_t item, unsigned) {
    if (!seems_to_call(files_.read(*callers[item]).text, is_wrapper)) callers[item] = nullptr;
  });
  std::erase(callers, nullptr);
  if (!callers.empty()) admit(callers);
}

void Project::make_excerpts() {
  std::vector<std::vector<std::string>> declared(members_.size());
  workers_.for_each("Searching C++", members_.size(), [&](size_t item, unsigned) {
    const File& file = *members_[item];
    find_targets(file);
    const SourceText source = files_.read(file);
    Excerpt excerpt = excerpt_of(source.text, macros_->watched(), KeepQuiet::kNo);
    if (!source.error.empty()) {
      if (excerpt.may_assert || graph_[file].names_sdk)
        files_.note_unreadable(file.path, source.error);
      return;
    }
    table_.edit(file).examined = excerpt.may_assert;
    table_.edit(file).excerpt = std::move(excerpt.text);
    declared[item] = std::move(excerpt.declared);
  });
  for (const std::vector<std::string>& names : declared)
    declared_.insert(names.begin(), names.end());
}

void Project::find_targets(const File& file) {
  Member& member = table_.edit(file);
  const Outline& outline = files_.outline(file);
  std::vector<const File*> found;
  member.targets.reserve(outline.includes.size());
  for (const Outline::Include& include : outline.includes) {
    Targets& targets = member.targets.emplace_back();
    member.includes_next |= include.is_next;
    if (include.header.empty()) continue;
    found.clear();
    search_.find_all(HeaderName(include.header), file, any_path_, found, &member.folders);
    for (const File* target : found) {
      if (graph_[*target].system || (!targets.empty() && targets.back() == target)) continue;
      targets.push_back(target);
      member.hides_includes |= !is_member(*target) && !graph_[*target].is_sdk;
      if (target->id >= id_limit_) continue;
      if (include.conditional) member.gates_includes = true;
      if (include.leading && !file.is_source) member.leading_includes.push_back(target);
    }
  }
  llvm::sort(member.folders);
  member.folders.erase(llvm::unique(member.folders), member.folders.end());

  member.shares_guard =
      llvm::any_of(macros_->ids_in(file), [&](MacroId id) { return macros_->is_shared_guard(id); });
  member.hides_includes |=
      graph_[file].irregular || outline.conditional_pragma_once || member.shares_guard;
  member.gates_includes |= member.hides_includes;
}

// A unit may enter a circle of includes anywhere, so any header of it may be only half read.
void Project::drop_circular_leading_includes() {
  const FileTable<size_t> circles = number_circles(graph_, members_, id_limit_);
  for (const File* file : members_) {
    std::erase_if(table_.edit(*file).leading_includes,
                  [&](const File* header) { return circles[*header] == circles[*file]; });
  }
}

// A file included between braces takes its function and class from the includer.
void Project::examine_includers_of_fragments() {
  IncludeClosure closure(*this);
  const auto is_examined = [&](const File* file) { return table_[*file].examined; };
  std::vector<const File*> includers;
  for (const File* file : members_) {
    for (const auto [include, targets] :
         llvm::zip(files_.outline(*file).includes, table_[*file].targets)) {
      if (!include.in_braces) continue;
      for (const File* target : targets) {
        if (!is_member(*target)) continue;
        if (llvm::none_of(closure.of(*target), is_examined)) continue;
        table_.edit(*target).nests = true;
        includers.push_back(file);
      }
    }
  }
  for (const File* file : includers) {
    table_.edit(*file).nests = true;
    if (std::exchange(table_.edit(*file).examined, true)) continue;
    table_.edit(*file).excerpt =
        excerpt_of(files_.read(*file).text, macros_->watched(), KeepQuiet::kYes).text;
  }
}

void Project::find_needs(const File& file) {
  Member& member = table_.edit(file);
  const Outline& outline = files_.outline(file);
  if (member.examined) {
    std::vector<std::string_view> words = {kOffSwitch, kShortNamesSwitch};
    for_each_word(member.excerpt, [&](std::string_view word) { words.push_back(word); });
    member.code_needs = macros_->needs_of(words, file);
  }
  member.test_needs = macros_->needs_of(outline.tested, file);
  if (member.hides_includes) {
    member.gate_needs = member.test_needs;
  } else if (member.gates_includes) {
    std::vector<std::string_view> words;
    for (size_t index = 0; index < member.targets.size(); ++index) {
      if (!member.targets[index].empty()) macros_->add_tested_around(index, file, words);
    }
    member.gate_needs = macros_->needs_of(words, file);
  }
}

ReadAs Project::language_of(const File& file) const {
  const bool is_c_header = extension_of(file.path) == ".h" && graph_[file].reaches_c_sdk;
  return is_c_name(file.path) || is_c_header ? ReadAs::kC : ReadAs::kCpp;
}

bool Project::can_find(const Outline::Include& include, const File& includer) const {
  std::vector<const File*> found;
  if (!include.header.empty())
    search_.find_all(HeaderName(include.header), includer, any_path_, found);
  return !found.empty();
}

const ConstantTable* Project::constants_in(const File& file) const {
  // A unit is read again if it names one that was cut, which costs more than a few of them do.
  constexpr size_t kFewestConstants = 32;
  if (!is_member(file)) return nullptr;
  Constants& constants = constants_[file.id];
  std::call_once(constants.read, [&] {
    SourceText source = files_.read(file);
    if (!source.error.empty()) return;
    auto table = std::make_unique<ConstantTable>(
        std::move(source.text), [&](std::string_view word) { return macros_->expansion_of(word); });
    if (table->size() >= kFewestConstants) constants.table = std::move(table);
  });
  return constants.table.get();
}

bool Project::has_unindexed_assertions(const File& file) const {
  if (is_member(file)) return false;
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = unindexed_.try_emplace(&file, false);
  bool& found = entry->second;
  if (!is_new) return found;
  for_each_word(files_.read(file).text, [&](std::string_view word) {
    found |= macros_->watched().role_of(word) == WatchedWords::Role::kMayAssert;
  });
  return found;
}

bool Project::is_namespace(std::string_view name) const { return namespaces_.contains(name); }

void Project::note_reserved_words(std::string_view text) {
  for (size_t at = find_bytes(text, "__"); at != std::string_view::npos;
       at = find_bytes(text, "__", at)) {
    const size_t start = at;
    while (at < text.size() && is_word_character(text[at])) ++at;
    if (start == 0 || !is_word_character(text[start - 1]))
      reserved_words_.insert(text.substr(start, at - start));
  }
}

// A word may be pasted into a longer one.
bool Project::may_mention(std::string_view reserved_name) const {
  for (; !reserved_name.empty(); reserved_name.remove_suffix(1)) {
    if (reserved_words_.contains(reserved_name)) return true;
  }
  return false;
}

bool Project::system_may_define(std::string_view name) const {
  std::call_once(system_read_, [&] { read_system_macros(); });
  return system_macros_.contains(name);
}

void Project::read_system_macros() const {
  llvm::SetVector<const File*> headers;
  for (const File* file : members_) {
    for (const File* header : graph_[*file].includes) {
      if (graph_[*header].system) headers.insert(header);
    }
  }
  for (const Sdk sdk : {Sdk::kCpp, Sdk::kC}) {
    std::vector<const File*> found;
    for (const std::string_view name : includes_of(sdk))
      search_.find_all({name, true}, files_.sdk(sdk), any_path_, found);
    headers.insert(found.begin(), found.end());
  }
  for (size_t i = 0; i < headers.size(); ++i) {
    const File& header = *headers[i];
    std::vector<const File*> found;
    for_each_hash_line(files_.read(header).text, [&](const Directive& directive) {
      if (directive.keyword == "define") system_macros_.insert(directive.first_word());
      if (!directive.includes() || directive.header().empty()) return;
      search_.find_all(HeaderName(directive.header()), header, any_path_, found);
    });
    headers.insert(found.begin(), found.end());
  }
}

std::span<const File* const> IncludeClosure::of(const File& root, Edges edges) {
  clear();
  return extend(root, edges);
}

std::span<const File* const> IncludeClosure::extend(const File& root, Edges edges) {
  if (!add(root)) return {};
  found_ = {&root};
  for (size_t i = 0; i < found_.size(); ++i) {
    const File& file = *found_[i];
    for (const File* header : edges == Edges::kAll ? project_.node(file).includes
                                                   : project_.member(file).leading_includes) {
      if (add(*header) && !project_.node(*header).system) {
        found_.push_back(header);
      }
    }
  }
  return found_;
}

}  // namespace assertcat::cpp
