#include "languages/cpp/schedule/influences.h"

#include <llvm/ADT/SetVector.h>

namespace assertcat::cpp {
namespace {

using FileList = std::vector<const File*>;

class Finder {
 public:
  explicit Finder(const Project& project) : project_(project), closure_(project) {
    for (const File* file : project.members()) {
      for (const File* header : project_.node(*file).includes) {
        const auto [entry, is_new] = only_includer_.try_emplace(header, file);
        if (entry->second != file) entry->second = nullptr;
      }
    }
  }

  FileList influences_on(const File& file) {
    if (project_.member(file).nests || file.is_source) return {&file};
    // A header's private part, such as its .ipp, leans on what that header includes.
    const File* owner = only_includer_.lookup(&file);
    const bool has_owner =
        owner != nullptr && !project_.member(*owner).nests && is_read_once(*owner);
    if (!has_owner && !is_read_once(file)) return {&file};
    FileList not_included = not_included_among(project_.member(file).code_needs.files, file);
    if (has_owner) not_included = not_included_among(not_included, *owner);

    llvm::SetVector<const File*> testers(project_.member(file).code_needs.files.begin(),
                                         project_.member(file).code_needs.files.end());
    for (const File* header : closure_.of(has_owner ? *owner : file)) {
      if (!project_.member(*header).gates_includes) continue;
      testers.insert(header);
      testers.insert(project_.member(*header).test_needs.files.begin(),
                     project_.member(*header).test_needs.files.end());
    }
    const auto are_in_sight = [&](const FileList& redefiners) {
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
    return not_included;
  }

 private:
  [[nodiscard]] bool is_read_once(const File& file) const {
    return project_.files().outline(file).is_read_once();
  }

  // Those that `user` is not sure to have included by the time that it needs them.
  FileList not_included_among(FileList needs, const File& user) {
    if (!needs.empty()) {
      leading_.of(user, IncludeClosure::Edges::kLeading);
      std::erase_if(needs, [&](const File* need) { return leading_.holds(*need); });
    }
    return needs;
  }

  const FileList& not_included_for_tests(const File& tester) {
    const auto [entry, is_new] = not_included_by_testers_.try_emplace(&tester);
    if (is_new)
      entry->second = not_included_among(project_.member(tester).test_needs.files, tester);
    return entry->second;
  }

  const Project& project_;
  IncludeClosure closure_;
  IncludeClosure leading_{project_};
  llvm::DenseMap<const File*, const File*> only_includer_;
  Influences not_included_by_testers_;
};

}  // namespace

Influences find_influences(const Project& project) {
  Finder finder(project);
  Influences influences;
  for (const File* file : project.members()) {
    if (project.member(*file).examined) influences[file] = finder.influences_on(*file);
  }
  return influences;
}

}  // namespace assertcat::cpp
