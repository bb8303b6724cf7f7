#include "audit/dockerfile_lines.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "support/json_writer.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::audit {
namespace {

bool is_shared_folder(std::string_view folder) {
  return llvm::StringSwitch<bool>(file_name_of(folder))
      .Cases("", "bin", "sbin", "lib", "usr", "local", "share", "opt", "etc", "var", true)
      .Cases("tmp", "root", "home", "srv", "site-packages", "dist-packages", true)
      .Default(false);
}

}  // namespace

CatalogLinks::CatalogLinks(const Project& project)
    : project_(project),
      catalog_(project.scope.is_plain_folder ? kDefaultCatalog : project.scope.catalog) {
  for (const WalkEntry& entry : project.walk.entries) {
    if (entry.is_top_level()) names_.insert(entry.path);
  }
}

std::string CatalogLinks::line_for(const LostFile& file) {
  const std::string& path = file.first.file;
  for (const TestTemplate& folder : project_.templates.templates) {
    if (!is_within(path, folder.path)) continue;
    return line_for(project_.scope.is_whole_system ? folder.path
                                                   : join_path(kDefaultTemplates, folder.name));
  }
  const std::string folder(parent_of(path));
  const bool links_folder = file.language != nullptr &&
                            file.language->form == Language::Form::kInterpreted &&
                            !is_shared_folder(folder) && !is_within(catalog_, folder);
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
      !project_.missing_catalog ? "" : fmt::format("mkdir -p {} && ", shell_word(catalog_));
  line = fmt::format("RUN {}ln -s {} {}", make_catalog, shell_word(target),
                     shell_word(join_path(catalog_, name)));
  return line;
}

std::string exec_form(const std::vector<std::string>& words) {
  return '[' + llvm::join(llvm::map_range(words, json_string), ", ") + ']';
}

std::vector<std::string> lines_to_register(const std::string& folder, const ImageConfig& config) {
  std::vector<std::string> entry_point = {"/assertcat", "register", folder, "--"};
  llvm::append_range(entry_point, config.entrypoint);
  std::vector<std::string> lines = {"COPY --from=assertcat /assertcat /assertcat",
                                    "ENTRYPOINT " + exec_form(entry_point)};
  // ENTRYPOINT forgets the command of a base image.
  if (!config.command.empty()) lines.push_back("CMD " + exec_form(config.command));
  return lines;
}

}  // namespace assertcat::audit
