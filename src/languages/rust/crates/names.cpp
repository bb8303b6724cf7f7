#include "languages/rust/crates/names.h"

#include <utility>

#include "languages/rust/cargo/cfg.h"

namespace assertcat::rust {
namespace {

using enum Meaning::Type;

// For one path. Past either it names nothing, and a call that may assert is then unresolved.
constexpr size_t kMaxSteps = 100'000;
constexpr size_t kMaxDepth = 256;
constexpr size_t kMaxMeanings = 16;
// Of globs in one scope that each wait for the next to tell where they start.
constexpr size_t kMaxGlobNesting = 16;

Meaning module_meaning(Scope* scope) { return {kModule, scope->name, scope}; }

bool is_visible(const Binding& binding, const Scope* viewer) {
  if (binding.visible_in == nullptr) return true;
  while (viewer != nullptr && viewer != binding.visible_in) viewer = viewer->parent;
  return viewer != nullptr;
}

Namespace namespace_of(const Meaning& meaning) {
  if (meaning.type == kModule) return Namespace::kType;
  return meaning.type == kConstant ? Namespace::kValue : Namespace::kMacro;
}

Scope* parent_module(Scope* scope) {
  const Scope* module = scope->module();
  return module->parent != nullptr ? module->parent->module() : nullptr;
}

}  // namespace

// Gathers meanings from the nearest outwards, until one is sure to hide the rest.
class Names::Found {
 public:
  void add(Meaning meaning, LeftOut condition, const Scope* scope) {
    meaning.left_out = both(meaning.left_out, condition);
    is_settled_ |= meaning.left_out == LeftOut::kNo || meaning.left_out == scope->left_out;
    if (may_be_hidden_) meaning.left_out = both(meaning.left_out, LeftOut::kCfgUnknown);
    may_be_hidden_ |= meaning.left_out == LeftOut::kCfgUnknown;
    for (Meaning& known : meanings_) {
      if (known.type == meaning.type && known.name == meaning.name &&
          known.scope == meaning.scope && known.tokens.data() == meaning.tokens.data()) {
        known.left_out = either(known.left_out, meaning.left_out);
        return;
      }
    }
    if (meanings_.size() < kMaxMeanings || meaning.left_out == LeftOut::kNo) {
      meanings_.push_back(meaning);
    }
  }

  void add_all(const Meanings& meanings, LeftOut condition, const Scope* scope) {
    for (const Meaning& meaning : meanings) add(meaning, condition, scope);
  }

  [[nodiscard]] bool is_settled() const { return is_settled_; }
  [[nodiscard]] const Meanings& meanings() const { return meanings_; }

 private:
  Meanings meanings_;
  bool is_settled_ = false;
  bool may_be_hidden_ = false;
};

void Names::bind(Scope* scope, StringRef name, Binding binding) {
  Binders*& binders = bindings_[llvm::CachedHashStringRef(name)];
  if (binders == nullptr) binders = new (binder_allocator_.Allocate()) Binders();
  (*binders)[scope].push_back(new (allocator_.Allocate()) Binding(std::move(binding)));
}

const Names::Binders* Names::binders_of(StringRef name) const {
  return bindings_.lookup(llvm::CachedHashStringRef(name));
}

llvm::ArrayRef<Binding*> Names::bindings_of(const Scope* scope, StringRef name) const {
  const Binders* binders = binders_of(name);
  if (binders == nullptr) return {};
  const auto bound = binders->find(scope);
  if (bound == binders->end()) return {};
  return bound->second;
}

void Names::read(Scope* module) {
  if (std::exchange(module->is_unread, false)) read_module_(module);
}

void Names::bind_glob(Scope* scope, Binding import) {
  globs_[scope].push_back(std::move(import));
  const auto importers = globbed_by_.extract(scope);
  if (importers.empty()) return;
  for (const Scope* importer : importers.mapped()) {
    GlobIndex& index = glob_indexes_[importer];
    llvm::append_range(index.open_ended, index.by_module.lookup(scope));
    index.by_module.erase(scope);
  }
}

void Names::define_macro(Scope* scope, const Binding& macro) {
  for (; scope != nullptr; scope = scope->passes_macros_up ? scope->parent : nullptr) {
    macros_[{scope, macro.meaning.name}][macro.order] = macro.meaning;
  }
}

Scope* Names::prelude_of(Crate& crate) {
  Scope*& prelude = preludes_[&crate];
  if (prelude == nullptr) prelude = add_scope({.parent = crate.root, .crate = &crate});
  return prelude;
}

Scope* Names::scope_of_type(Scope* scope, StringRef name) {
  Scope*& members = types_[{scope, name}];
  if (members == nullptr) {
    members = add_scope({Scope::Type::kImpl, scope, scope->crate, name, scope->left_out});
    bind(scope, name, {module_meaning(members)});
  }
  return members;
}

Meanings Names::resolve(const Path& path, Namespace space, Scope* scope, const Order& order) {
  while (true) {
    steps_ = 0;
    indexed_.clear();
    Meanings meanings = follow(path, space, scope, order);
    if (unread_.empty()) return meanings;
    // Reading resolves paths too, so it waits until no import is half followed.
    for (const Scope* each : indexed_) glob_indexes_.erase(each);
    for (Scope* module : std::exchange(unread_, {})) read(module);
  }
}

Meanings Names::follow(const Path& path, Namespace space, Scope* scope, const Order& order) {
  const auto space_at = [&](size_t index) {
    return index + 1 == path.segments.size() ? space : Namespace::kType;
  };
  Meanings meanings;
  if (path.is_absolute && space_at(0) == Namespace::kType) {
    meanings = other_crate(path.segments[0]->text(), *scope->crate);
  }
  if (meanings.empty()) meanings = first_segment(*path.segments[0], space_at(0), scope, order);
  for (size_t index = 1; index < path.segments.size(); ++index) {
    const StringRef name = path.segments[index]->text();
    Found found;
    for (const Meaning& parent : meanings) {
      Visited visited;
      if (parent.type == kExternal) {
        found.add({kExternal, name}, parent.left_out, scope);
      } else {
        find_member(parent, name, space_at(index), nullptr, visited, found);
      }
    }
    meanings = found.meanings();
  }
  return meanings;
}

Meanings Names::first_segment(const Token& segment, Namespace space, Scope* scope,
                              const Order& order) {
  const StringRef name = segment.text();
  Crate& crate = *scope->crate;
  if (space == Namespace::kType) {
    if (segment.type == Token::Type::kCrate) return {module_meaning(crates_[segment.inner].root)};
    if (name == "crate") return {module_meaning(crate.root)};
    if (name == "self") return {module_meaning(scope->module())};
    if (name == "super" && parent_module(scope) != nullptr) {
      return {module_meaning(parent_module(scope))};
    }
  }
  Found found;
  if (space == Namespace::kMacro && segment.is_word() && segment.inner > 0) {
    Visited visited;
    find_member(module_meaning(crates_[segment.inner - 1].root), name, space, nullptr, visited,
                found);
    return found.meanings();
  }
  const Meanings dependency = space == Namespace::kType ? other_crate(name, crate) : Meanings();
  const auto search = [&](Scope* each) {
    Visited visited;
    if (!found.is_settled()) find_bound(each, name, space, nullptr, found);
    // rustc refuses an import that could start at either a glob's name or a crate.
    if (!found.is_settled() && dependency.empty()) {
      find_in_globs(each, name, space, nullptr, visited, found);
    }
  };
  for (Scope* each = scope; each != scope->module(); each = each->parent) search(each);
  search(scope->module());
  if (space == Namespace::kMacro) {
    search(prelude_of(crate));
    // A macro_rules comes first. An import that is off may be its alternative.
    Found textual;
    find_textual(name, scope, order, textual);
    const bool hides = textual.is_settled();
    for (const Meaning& meaning : found.meanings()) {
      if (!hides || !may_be_on(meaning.left_out)) textual.add(meaning, LeftOut::kNo, scope);
    }
    return textual.meanings();
  }
  if (!found.is_settled()) found.add_all(dependency, LeftOut::kNo, scope);
  if (space != Namespace::kType || !found.meanings().empty()) return found.meanings();
  // In the 2015 edition an import starts at the root.
  find_bound(crate.root, name, space, nullptr, found);
  return found.meanings().empty() ? Meanings{{kExternal, name}} : found.meanings();
}

Meanings Names::other_crate(StringRef name, Crate& crate) {
  Found renamed;
  find_bound(prelude_of(crate), name, Namespace::kType, nullptr, renamed);
  if (!renamed.meanings().empty()) return renamed.meanings();
  const auto link = crate.links.find(name);
  if (link == crate.links.end()) {
    if (name == StringRef(kSdkCrate)) return {{kSdk, name}};
    return name == "std" || name == "core" ? Meanings{{kExternal, name}} : Meanings();
  }
  if (link->second.crate != nullptr) return {module_meaning(link->second.crate->root)};
  const Package* package = link->second.dependency->package;
  return {{package != nullptr && package->is_sdk ? kSdk : kExternal, name}};
}

void Names::find_textual(StringRef name, const Scope* scope, const Order& order, Found& found) {
  for (; scope != nullptr && !found.is_settled(); scope = scope->parent) {
    const auto defined = macros_.find({scope, name});
    if (defined == macros_.end()) continue;
    bool is_hidden = false;
    for (auto each = defined->second.lower_bound(order);
         each != defined->second.begin() && ++steps_ < kMaxSteps;) {
      const Meaning& macro = (--each)->second;
      // One that is off may be the alternative of one that is on.
      if (is_hidden && may_be_on(macro.left_out)) break;
      found.add(macro, LeftOut::kNo, scope);
      is_hidden |= macro.left_out == LeftOut::kNo;
    }
  }
}

bool Names::sdk_has(StringRef name, Namespace space) const {
  if (space == Namespace::kMacro) return spellings_.find(name) != nullptr;
  if (space == Namespace::kValue) return name == kRawFunction || name == kSetupFunction;
  return name == "prelude" || name == "assert" || name == "lifecycle";
}

// Only a glob has a viewer: what a path names outright is visible, or rustc would refuse it.
void Names::find_member(const Meaning& parent, StringRef name, Namespace space, const Scope* viewer,
                        Visited& visited, Found& found) {
  static const Scope kAlwaysThere;
  if (parent.type == kSdk && sdk_has(name, space)) {
    found.add({kSdk, name}, parent.left_out, &kAlwaysThere);
  }
  if (parent.type != kModule || ++steps_ > kMaxSteps || !visited.insert(parent.scope).second)
    return;
  if (parent.scope->is_unread) unread_.push_back(parent.scope);
  Found members;
  if (name == "super" && parent_module(parent.scope) != nullptr) {
    members.add(module_meaning(parent_module(parent.scope)), LeftOut::kNo, parent.scope);
  }
  find_bound(parent.scope, name, space, viewer, members);
  if (!members.is_settled()) find_in_globs(parent.scope, name, space, viewer, visited, members);
  found.add_all(members.meanings(), parent.left_out, &kAlwaysThere);
}

void Names::find_bound(Scope* scope, StringRef name, Namespace space, const Scope* viewer,
                       Found& found) {
  for (Binding& binding : llvm::make_pointee_range(bindings_of(scope, name))) {
    if (++steps_ > kMaxSteps) return;
    if (viewer != nullptr && !is_visible(binding, viewer)) continue;
    if (!binding.import.segments.empty()) {
      found.add_all(follow_import(binding, space, scope), binding.meaning.left_out, scope);
    } else if (namespace_of(binding.meaning) == space) {
      found.add(binding.meaning, LeftOut::kNo, scope);
    }
  }
}

void Names::find_in_globs(Scope* scope, StringRef name, Namespace space, const Scope* viewer,
                          Visited& visited, Found& found) {
  if (!has_visible_glob(scope, viewer) || depth_ >= kMaxDepth) return;
  ++depth_;
  GlobIndex& index = glob_indexes_[scope];
  resolve_globs(scope, viewer, index);
  for (const size_t number : globs_to_search(index, name)) {
    const Binding& glob = globs_[scope][number];
    if (viewer != nullptr && !is_visible(glob, viewer)) continue;
    // A module that two globs lead to is searched once, unless the first of them is conditional.
    for (const Meaning& target : index.targets[number]) {
      const bool is_sure = both(target.left_out, glob.meaning.left_out) == scope->left_out;
      Visited aside = is_sure ? Visited() : visited;
      Found members;
      find_member(target, name, space, scope, is_sure ? visited : aside, members);
      found.add_all(members.meanings(), glob.meaning.left_out, scope);
    }
  }
  if (!index.is_narrowed && index.nesting == 0 && unread_.empty()) narrow_globs(scope, index);
  --depth_;
}

// A lookup has resolved the globs behind these, so most are now known to lead to a few modules.
void Names::narrow_globs(const Scope* scope, GlobIndex& index) {
  index.is_narrowed = true;
  std::erase_if(index.open_ended, [&](size_t number) {
    llvm::SmallVector<const Scope*> modules;
    if (!add_modules_behind(index.targets[number], scope, modules)) return false;
    for (const Scope* module : modules) {
      index.by_module[module].push_back(number);
      globbed_by_[module].push_back(scope);
    }
    return true;
  });
}

// False unless they are few, and all known.
bool Names::add_modules_behind(const Meanings& targets, const Scope* viewer,
                               llvm::SmallVectorImpl<const Scope*>& modules) const {
  constexpr size_t kFew = 64;
  for (const Meaning& target : targets) {
    if (target.type == kSdk) return false;
    if (target.type != kModule) continue;
    if (target.scope->is_unread || modules.size() == kFew) return false;
    modules.push_back(target.scope);
    if (!has_visible_glob(target.scope, viewer)) continue;
    const std::vector<Binding>& globs = globs_.at(target.scope);
    const auto found = glob_indexes_.find(target.scope);
    if (found == glob_indexes_.end() || globs.size() > kFew) return false;
    const GlobIndex& index = found->second;
    if (index.nesting > 0 || index.targets.size() < globs.size()) return false;
    for (size_t number = 0; number < globs.size(); ++number) {
      if (!is_visible(globs[number], viewer)) continue;
      if (index.unresolved.contains({false, number}) || index.unresolved.contains({true, number}) ||
          !add_modules_behind(index.targets[number], target.scope, modules)) {
        return false;
      }
    }
  }
  return true;
}

bool Names::has_visible_glob(const Scope* scope, const Scope* viewer) const {
  const auto globs = globs_.find(scope);
  return globs != globs_.end() && llvm::any_of(globs->second, [&](const Binding& glob) {
           return viewer == nullptr || is_visible(glob, viewer);
         });
}

bool Names::may_start_at_glob(const Path& path, Scope* scope) const {
  const Token& first = *path.segments[0];
  return !first.is_any({"crate", "self", "super"}) && bindings_of(scope, first.text()).empty() &&
         !scope->crate->links.contains(first.text());
}

void Names::resolve_globs(Scope* scope, const Scope* viewer, GlobIndex& index) {
  std::vector<Binding>& globs = globs_[scope];
  for (size_t number = index.targets.size(); number < globs.size(); ++number) {
    index.unresolved.emplace(may_start_at_glob(globs[number].import, scope), number);
  }
  index.targets.resize(globs.size());
  if (index.nesting == kMaxGlobNesting) return;
  ++index.nesting;
  for (auto next = index.unresolved.begin(); next != index.unresolved.end();) {
    const auto entry = *next;
    const size_t number = entry.second;
    if (viewer != nullptr && !is_visible(globs[number], viewer)) {
      ++next;
      continue;
    }
    index.unresolved.erase(next);
    indexed_.push_back(scope);
    index.targets[number] = follow_import(globs[number], Namespace::kType, scope);
    for (const Meaning& target : index.targets[number]) {
      if (target.type == kModule && target.scope->is_unread) unread_.push_back(target.scope);
      if (target.type == kSdk ||
          (target.type == kModule && has_visible_glob(target.scope, scope))) {
        index.open_ended.push_back(number);
      } else if (target.type == kModule) {
        index.by_module[target.scope].push_back(number);
        globbed_by_[target.scope].push_back(scope);
      }
    }
    next = index.unresolved.upper_bound(entry);
  }
  --index.nesting;
}

llvm::SmallVector<size_t> Names::globs_to_search(const GlobIndex& index, StringRef name) const {
  llvm::SmallVector<size_t> numbers(index.open_ended.begin(), index.open_ended.end());
  const Binders* binders = binders_of(name);
  if (binders != nullptr && binders->size() < index.by_module.size()) {
    for (const auto& [module, bindings] : *binders) numbers.append(index.by_module.lookup(module));
  } else if (binders != nullptr) {
    for (const auto& [module, globs] : index.by_module) numbers.append(globs);
  }
  llvm::sort(numbers);
  numbers.erase(llvm::unique(numbers), numbers.end());
  return numbers;
}

Meanings Names::follow_import(Binding& binding, Namespace space, Scope* scope) {
  if (binding.is_being_resolved || depth_ >= kMaxDepth) return {};
  binding.is_being_resolved = true;
  ++depth_;
  Meanings meanings = follow(binding.import, space, scope, binding.order);
  --depth_;
  binding.is_being_resolved = false;
  return meanings;
}

}  // namespace assertcat::rust
