#include "trees/path.h"

#include <cstring>

#include <llvm/ADT/StringRef.h>

namespace assertcat {
namespace {

constexpr int kMaxLinkHops = 40;  // as in Linux

bool has_no_more_names(llvm::StringRef rest) {
  while (rest.consume_front("/") || rest.consume_front("./")) {
  }
  return rest.empty() || rest == ".";
}

}  // namespace

std::string join_path(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

std::string_view parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : path.substr(0, slash == 0 ? 1 : slash);
}

std::string_view file_name_of(std::string_view path) {
  const void* slash = path.empty() ? nullptr : memrchr(path.data(), '/', path.size());
  return slash != nullptr ? path.substr(static_cast<const char*>(slash) + 1 - path.data()) : path;
}

std::string_view extension_of(std::string_view path) {
  for (size_t end = path.size(); end > 0 && path[end - 1] != '/'; --end) {
    if (path[end - 1] == '.') return path.substr(end - 1);
  }
  return "";
}

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

ErrorOr<Resolved> resolve(const FileSystem& files, std::string_view path, FollowLast follow_last) {
  std::string real = "/";
  std::string rest(path);
  int hops = 0;
  for (size_t start = 0; start < rest.size();) {
    const size_t end = std::min(rest.find('/', start), rest.size());
    const std::string_view name = std::string_view(rest).substr(start, end - start);
    const std::string_view after = std::string_view(rest).substr(end);
    start = end + 1;
    if (name == "..") real.resize(parent_of(real).size());
    if (name.empty() || name == "." || name == "..") continue;

    std::string next = join_path(real, name);
    const ErrorOr<FileStatus> status = files.status(next);
    if (!status) return status.getError();
    if (status->type == FileType::kSymlink) {
      if (follow_last == FollowLast::kNo && has_no_more_names(after))
        return Resolved{next, *status};
      if (++hops > kMaxLinkHops) return std::errc::too_many_symbolic_link_levels;
      const ErrorOr<std::string> target = files.read_link(next);
      if (!target) return target.getError();
      if (target->empty()) return std::errc::no_such_file_or_directory;
      if (target->starts_with('/')) real = "/";
      rest = *target + std::string(after);
      start = 0;
    } else if (after.empty()) {
      return Resolved{std::move(next), *status};
    } else if (status->type != FileType::kDirectory) {
      return std::errc::not_a_directory;
    } else {
      real = std::move(next);
    }
  }
  const ErrorOr<FileStatus> status = files.status(real);
  if (!status) return status.getError();
  return Resolved{std::move(real), *status};
}

}  // namespace assertcat
