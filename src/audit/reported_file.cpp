#include "audit/reported_file.h"

#include <algorithm>

#include "languages/registry.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::audit {
namespace {

// A baseline's locations name no image.
const Project& project_of(const Facts& facts, const std::string& image) {
  const auto found = std::ranges::find_if(
      facts.projects, [&](const Project& project) { return project.scope.scan.image == image; });
  return found == facts.projects.end() ? facts.projects.front() : *found;
}

std::string path_in_tree(const Walk& walked, const std::string& file) {
  const bool is_one_file = walked.entries.size() == 1 && walked.entries[0].target == walked.catalog;
  return is_one_file && !file.starts_with('/') ? walked.catalog : join_path(walked.catalog, file);
}

std::string text_at(const FileSystem& files, const std::string& real_path) {
  const ErrorOr<std::string> head = files.read_head(real_path, FileSystem::kMaxHeadBytes);
  if (!head || head->find('\0') != std::string::npos) return "";
  ErrorOr<std::string> text = files.read(real_path, kMaxTextBytes);
  return text ? std::move(*text) : "";
}

}  // namespace

ReportedFile read_reported_file(const Facts& facts, const Location& file) {
  const Project& project = project_of(facts, file.image);
  const ReadMonitor files(*project.scope.files);
  ReportedFile result{project, path_in_tree(project.walk, file.file)};
  const ErrorOr<Resolved> real = resolve(files, result.real_path);
  if (real && real->status.type == FileType::kRegular) {
    result.real_path = real->path;
    const Language* language = language_by_name(file.file);
    if (language == nullptr || language->form != Language::Form::kCompiled) {
      result.bytes = text_at(files, real->path);
    }
  }
  files.check();
  return result;
}

}  // namespace assertcat::audit
