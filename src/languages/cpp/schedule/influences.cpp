#include "languages/cpp/schedule/influences.h"

#include <map>

#include <llvm/ADT/SetVector.h>

namespace assertcat::cpp {
namespace {

using FileList = std::vector<const File*>;

// Gathers a Relevance.
class RelevantFlags {
 public:
  explicit RelevantFlags(const Project& project) : project_(project) {}

  void add(const Needs& needs) {
    for (const MacroId macro : needs.macros) {
      if (project_.macros().is_flag(macro)) macros_.insert(macro);
    }
    all_folders_ |= needs.probes_headers;
  }

  void add_includes_of(const File& file) {
    const Member& member = project_.member(file);
    folders_.insert(member.folders.begin(), member.folders.end());
    all_folders_ |= member.hides_includes || member.includes_next;
    if (member.gates_includes) add(member.test_needs);
  }

  void add_all_folders() { all_folders_ = true; }

  [[nodiscard]] Relevance finish() const {
    Relevance relevance{{macros_.begin(), macros_.end()}, {}, all_folders_};
    if (!all_folders_) relevance.folders.assign(folders_.begin(), folders_.end());
    llvm::sort(relevance.macros);
    llvm::sort(relevance.folders);
    return relevance;
  }

 private:
  const Project& project_;
  llvm::DenseSet<MacroId> macros_;
  llvm::DenseSet<const Folder*> folders_;
  bool all_folders_ = false;
};

class Finder {
 public:
  explicit Finder(const Project& project) : project_(project), closure_(project) {
    for (const File* file : project.members()) {
      for (const File* header : project_.node(*file).includes) {
        const auto [entry, is_new] = only_includer_.try_emplace(header, file);
        if (entry->second != file) entry->second = nullptr;
      }
      const Outline& outline = project.files().outline(*file);
      for (const auto [macro, id] : llvm::zip(outline.macros, project.macros().ids_in(*file))) {
        if (project.macros().is_shared_guard(id)) guard_setters_[macro.name].push_back(file);
      }
    }
  }

  FileList influences_on(const File& file, Relevance& relevance) {
    if (project_.member(file).nests || file.is_source) return {&file};
    // A header's private part, such as its .ipp, leans on what that header includes.
    const File* owner = only_includer_.lookup(&file);
    const bool has_owner =
        owner != nullptr && !project_.member(*owner).nests && is_read_once(*owner);
    if (!has_owner && !is_read_once(file)) return {&file};
    FileList not_included = not_included_among(project_.member(file).code_needs.files, file);
    if (has_owner) drop_those_before(file, *owner, not_included);

    const File& user = has_owner ? *owner : file;
    Surroundings surroundings = has_owner ? surroundings_of_owner(user) : surroundings_of(user);
    surroundings.flags.add(project_.member(file).code_needs);
    relevance = surroundings.flags.finish();
    llvm::append_range(not_included, surroundings.guard_setters);
    llvm::SetVector<const File*>& testers = surroundings.testers;
    testers.insert(project_.member(file).code_needs.files.begin(),
                   project_.member(file).code_needs.files.end());
    const auto are_in_sight = [&](const FileList& redefiners) {
      if (std::exchange(closure_root_, &user) != &user) closure_.of(user);
      return llvm::count_if(redefiners,
                            [&](const File* definer) { return closure_.holds(*definer); }) > 1;
    };
    if (llvm::any_of(project_.member(file).code_needs.redefiners, are_in_sight) ||
        llvm::any_of(testers, [&](const File* tester) {
          return llvm::any_of(project_.member(*tester).test_needs.redefiners, are_in_sight);
        })) {
      return {&file};
    }
    for (const File* tester : testers) {
      if (tester != &file) llvm::append_range(not_included, not_included_for_tests(*tester));
    }
    // Without an include of its own, it has the SDK's macros only if its includer brings them.
    const FileList sdks = {&project_.files().sdk(Sdk::kCpp), &project_.files().sdk(Sdk::kC)};
    testers.insert(&file);
    const auto may_find_either = [&](const File* tester) {
      return tests_sdk(*tester) && not_included_among(sdks, *tester) == sdks;
    };
    if (!project_.node(user).reaches_sdk || llvm::any_of(testers, may_find_either))
      llvm::append_range(not_included, sdks);
    llvm::sort(not_included);
    not_included.erase(llvm::unique(not_included), not_included.end());
    return not_included;
  }

 private:
  // What bears on which files a header includes.
  struct Surroundings {
    RelevantFlags flags;
    FileList guard_setters;
    llvm::SetVector<const File*> testers;
  };

  // For each file, the first of a header's includes that names it, and that is sure to bring it.
  struct IncludeOrder {
    llvm::DenseMap<const File*, size_t> named;
    llvm::DenseMap<const File*, size_t> brought;
  };

  Surroundings surroundings_of(const File& user) {
    Surroundings found{.flags = RelevantFlags(project_)};
    closure_root_ = &user;
    for (const File* header : closure_.of(user)) {
      found.flags.add_includes_of(*header);
      if (!guard_setters_.empty() && project_.is_member(*header)) {
        llvm::append_range(found.guard_setters,
                           guard_setters_.lookup(project_.files().outline(*header).guard));
      }
      const Member& member = project_.member(*header);
      if (!member.gates_includes) continue;
      found.testers.insert(header);
      found.testers.insert(member.test_needs.files.begin(), member.test_needs.files.end());
    }
    return found;
  }

  // An umbrella may own thousands of headers.
  Surroundings surroundings_of_owner(const File& owner) {
    auto known = of_owners_.find(&owner);
    if (known == of_owners_.end()) known = of_owners_.emplace(&owner, surroundings_of(owner)).first;
    return known->second;
  }

  [[nodiscard]] bool is_read_once(const File& file) const {
    return project_.files().outline(file).is_read_once();
  }

  // As `#ifdef ALWAYS` does.
  bool tests_sdk(const File& file) {
    const auto [entry, is_new] = tests_sdk_.try_emplace(&file);
    if (is_new) {
      entry->second = llvm::any_of(project_.files().outline(file).tested, [](auto name) {
        return assertion_named(name) != nullptr || name == kCGuard;
      });
    }
    return entry->second;
  }

  // Those that `user` is not sure to have included by the time that it needs them.
  FileList not_included_among(FileList needs, const File& user) {
    if (!needs.empty()) {
      if (std::exchange(leading_root_, &user) != &user)
        leading_.of(user, IncludeClosure::Edges::kLeading);
      std::erase_if(needs, [&](const File* need) { return leading_.holds(*need); });
    }
    return needs;
  }

  // Drops the files that `owner` is sure to have included by the time that it comes to `part`.
  void drop_those_before(const File& part, const File& owner, FileList& needs) {
    if (needs.empty()) return;
    const auto [entry, is_new] = include_orders_.try_emplace(&owner);
    IncludeOrder& order = entry->second;
    if (is_new) {
      leading_root_ = nullptr;
      leading_.clear();
      const Member& member = project_.member(owner);
      const llvm::DenseSet<const File*> leading(member.leading_includes.begin(),
                                                member.leading_includes.end());
      for (const auto [line, targets] : llvm::enumerate(member.targets)) {
        for (const File* header : targets) {
          order.named.try_emplace(header, line);
          if (!leading.contains(header)) continue;
          for (const File* file : leading_.extend(*header, IncludeClosure::Edges::kLeading))
            order.brought[file] = line;
        }
      }
    }
    const size_t line = order.named.lookup(&part);
    std::erase_if(needs, [&](const File* need) {
      const auto found = order.brought.find(need);
      return need == &owner || (found != order.brought.end() && found->second < line);
    });
  }

  const FileList& not_included_for_tests(const File& tester) {
    const auto [entry, is_new] = not_included_by_testers_.try_emplace(&tester);
    if (is_new)
      entry->second = not_included_among(project_.member(tester).test_needs.files, tester);
    return entry->second;
  }

  const Project& project_;
  IncludeClosure closure_;
  const File* closure_root_ = nullptr;
  IncludeClosure leading_{project_};
  const File* leading_root_ = nullptr;
  std::map<const File*, Surroundings> of_owners_;
  llvm::DenseMap<const File*, IncludeOrder> include_orders_;  // of owners
  llvm::DenseMap<const File*, const File*> only_includer_;
  llvm::DenseMap<const File*, FileList> not_included_by_testers_;
  llvm::DenseMap<const File*, bool> tests_sdk_;
  llvm::StringMap<FileList> guard_setters_;  // of each shared guard
};

}  // namespace

Influences find_influences(const Project& project) {
  Finder finder(project);
  Influences influences{.relevances = {Relevance()}};
  influences.on.grow(project.id_limit());
  RelevantFlags to_any_file(project);
  to_any_file.add_all_folders();
  std::map<Relevance, size_t> indexes;
  for (const File* file : project.members()) {
    const Member& member = project.member(*file);
    to_any_file.add(member.code_needs);
    if (member.gates_includes) to_any_file.add(member.test_needs);
    if (!member.examined) continue;
    Relevance relevance;
    Influences::OnFile& on_file = influences.on.edit(*file);
    on_file.files = finder.influences_on(*file, relevance);
    const auto [entry, is_new] =
        indexes.try_emplace(std::move(relevance), influences.relevances.size());
    if (is_new) influences.relevances.push_back(entry->first);
    on_file.relevance = entry->second;
  }
  influences.relevances[Influences::kToAnyFile] = to_any_file.finish();
  return influences;
}

}  // namespace assertcat::cpp
