#include "audit/program_groups.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "trees/path.h"

namespace assertcat::audit {

std::vector<std::string> subjects_of(const ProgramGroup& group) {
  std::vector<std::string> names;
  names.reserve(group.size());
  for (const ProgramFacts* program : group) names.emplace_back(file_name_of(program->path));
  return names;
}

std::string names_of(const ProgramGroup& group) {
  constexpr size_t kMaxNamed = 3;
  std::vector<std::string> names = subjects_of(group);
  names.resize(std::min(names.size(), kMaxNamed));
  if (group.size() > kMaxNamed) names.push_back(fmt::format("{} more", group.size() - kMaxNamed));
  if (names.size() == 1) return names.front();
  return llvm::join(llvm::drop_end(names), ", ") + " and " + names.back();
}

bool is_for_another_platform(const Project& project) {
  if (!project.scope.config) return false;
  const llvm::StringRef architecture =
      llvm::StringRef(project.scope.config->platform).split('/').second.split('/').first;
  return !llvm::is_contained({"", "unknown", "amd64", "x86_64", "x86-64"}, architecture);
}

}  // namespace assertcat::audit
