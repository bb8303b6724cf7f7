#include "languages/cpp/index/project.h"

#include <algorithm>

#include <llvm/ADT/SetVector.h>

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
      is_member_(id_limit_) {
  table_.grow(id_limit_);
  admit(prefiltered.candidates);
  admit_callers_of_wrappers();
  make_excerpts();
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
  for (size_t i = first; i < members_.size(); ++i)
    std::ranges::for_each(graph_[*members_[i]].includes, add);
  workers_.for_each("Outlining C++", members_.size() - first,
                    [&](size_t item, unsigned) { (void)files_.outline(*members_[first + item]); });
  std::ranges::sort(members_, {},
                    [](const File* file) { return std::tie(file->path, file->real_path); });
  macros_.emplace(files_, graph_, members_, flags_);
}

// A file may get its wrappers from a precompiled header, which only the build knows of.
void Project::admit_callers_of_wrappers() {
  const std::span<const std::string_view> wrappers = macros_->public_wrappers();
  if (wrappers.empty()) return;
  std::vector<const File*> callers(files_.sources().begin(), files_.sources().end());
  std::erase_if(callers, [&](const File* file) {
    return graph_[*file].system || graph_[*file].is_sdk || is_member_[file->id];
  });
  workers_.for_each("Reading C++", callers.size(), [&](size_t item, unsigned) {
    const std::string text = files_.read(*callers[item]).text;
    if (std::ranges::none_of(wrappers, [&](auto name) { return seems_to_call(text, name); })) {
      callers[item] = nullptr;
    }
  });
  std::erase(callers, nullptr);
  if (!callers.empty()) admit(callers);
}

void Project::make_excerpts() {
  std::vector<std::vector<std::string>> declared(members_.size());
  workers_.for_each("Searching C++", members_.size(), [&](size_t item, unsigned) {
    const File& file = *members_[item];
    const SourceText source = files_.read(file);
    Excerpt excerpt = excerpt_of(source.text, macros_->watched(), KeepQuiet::kNo);
    if (!source.error.empty()) {
      if (excerpt.may_assert || graph_[file].names_sdk)
        files_.note_unreadable(file.path, source.error);
      return;
    }
    table_.edit(file) = {.examined = excerpt.may_assert, .excerpt = std::move(excerpt.text)};
    declared[item] = std::move(excerpt.declared);
  });
  for (const std::vector<std::string>& names : declared)
    declared_.insert(names.begin(), names.end());
}

// A file included between braces takes its function and class from the includer.
void Project::examine_includers_of_fragments() {
  IncludeClosure closure(*this);
  const auto is_examined = [&](const File* file) { return table_[*file].examined; };
  std::vector<const File*> includers;
  for (const File* file : members_) {
    for (const Outline::Include& include : files_.outline(*file).includes) {
      if (!include.in_braces) continue;
      for (const File* target : targets_of(include, *file)) {
        if (target->id >= id_limit_ || !is_member_[target->id]) continue;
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
    member.code_needs = macros_->needs_of(words);
  }
  member.test_needs = macros_->needs_of(outline.tested);
  member.gates_includes = graph_[file].irregular;
  const bool is_header = !file.is_source;
  for (const Outline::Include& include : outline.includes) {
    if (!include.conditional && !(include.leading && is_header)) continue;
    for (const File* target : targets_of(include, file)) {
      if (graph_[*target].system || target->id >= id_limit_) continue;
      if (include.conditional) member.gates_includes = true;
      if (include.leading) member.leading_includes.push_back(target);
    }
  }
}

ReadAs Project::language_of(const File& file) const {
  const bool is_c_header = extension_of(file.path) == ".h" && graph_[file].reaches_c_sdk;
  return is_c_name(file.path) || is_c_header ? ReadAs::kC : ReadAs::kCpp;
}

std::vector<const File*> Project::targets_of(const Outline::Include& include,
                                             const File& includer) const {
  std::vector<const File*> targets;
  if (!include.header.empty()) {
    search_.find_all(HeaderName(include.header), includer, any_path_, targets);
  }
  return targets;
}

bool Project::has_unindexed_assertions(const File& file) const {
  if (file.id < id_limit_ && is_member_[file.id]) return false;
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
  found_ = {&root};
  stamps_[root.id] = ++stamp_;
  for (size_t i = 0; i < found_.size(); ++i) {
    const File& file = *found_[i];
    for (const File* header : edges == Edges::kAll ? project_.node(file).includes
                                                   : project_.member(file).leading_includes) {
      if (std::exchange(stamps_[header->id], stamp_) != stamp_ && !project_.node(*header).system) {
        found_.push_back(header);
      }
    }
  }
  return found_;
}

}  // namespace assertcat::cpp
