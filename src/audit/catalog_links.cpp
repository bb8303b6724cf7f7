#include "audit/catalog_links.h"

#include <fmt/core.h>
#include <llvm/ADT/StringSwitch.h>

#include "fs/path.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

bool is_shared_folder(std::string_view folder) {
  return llvm::StringSwitch<bool>(file_name_of(folder))
      .Cases("", "bin", "sbin", "lib", "usr", "local", "share", "opt", "etc", "var", true)
      .Cases("tmp", "root", "home", "srv", "site-packages", "dist-packages", true)
      .Default(false);
}

}  // namespace

CatalogLinks::CatalogLinks(const Survey& survey)
    : survey_(survey), catalog_(survey.is_plain_folder ? kDefaultCatalog : survey.catalog_path) {
  for (const WalkEntry& entry : survey.walk.entries) {
    if (entry.is_top_level()) names_.insert(entry.path);
  }
}

std::string CatalogLinks::line_for(const LostFile& file) {
  const std::string& path = file.first.file;
  for (const TestTemplate& folder : survey_.templates.templates) {
    if (!is_within(path, folder.path)) continue;
    return line_for(survey_.is_whole_system ? folder.path
                                            : join_path(kDefaultTemplates, folder.name));
  }
  const std::string folder(parent_of(path));
  const bool links_folder = file.language == Language::kPython && !is_shared_folder(folder) &&
                            !is_within(catalog_, folder);
  return line_for(links_folder ? folder : path);
}

std::string CatalogLinks::line_for(const std::string& target) {
  std::string& line = lines_[target];
  if (!line.empty()) return line;
  const std::string_view own_name = file_name_of(target);
  std::string name(own_name);
  for (int number = 2; !names_.insert(name).second; ++number) {
    name = fmt::format("{}-{}", number, own_name);
  }
  const std::string make_catalog =
      survey_.catalog_fault.empty() ? "" : fmt::format("mkdir -p {} && ", shell_word(catalog_));
  line = fmt::format("RUN {}ln -s {} {}", make_catalog, shell_word(target),
                     shell_word(join_path(catalog_, name)));
  return line;
}

}  // namespace assertcat::audit
