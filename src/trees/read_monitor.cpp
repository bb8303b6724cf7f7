#include "trees/read_monitor.h"

#include <fmt/core.h>

#include "support/error.h"
#include "trees/path.h"

namespace assertcat {
namespace {

using enum std::errc;

// It tells what is at the path, and would be the same on any machine.
bool is_answer(std::error_code error) {
  return means_absent(error) || error == filename_too_long || error == is_a_directory ||
         error == not_supported || error == invalid_argument || error == file_too_large ||
         error == no_such_device_or_address;
}

}  // namespace

bool means_absent(std::error_code error) {
  return error == no_such_file_or_directory || error == not_a_directory ||
         error == too_many_symbolic_link_levels;
}

bool is_within_any(std::string_view path, const std::set<std::string, std::less<>>& places) {
  while (path.size() > 1 && !places.contains(path)) path = parent_of(path);
  return places.contains(path);
}

template <class T>
ErrorOr<T> ReadMonitor::record(const std::string& path, ErrorOr<T> result) const {
  if (result || is_answer(result.getError())) return result;
  const std::error_code error = result.getError();
  const bool is_denied = error == permission_denied || error == operation_not_permitted;
  const std::scoped_lock lock(mutex_);
  (is_denied ? denied_ : broken_).emplace(path, error);
  return result;
}

ErrorOr<FileStatus> ReadMonitor::status(const std::string& path) const {
  return record(path, files_.status(path));
}

ErrorOr<std::string> ReadMonitor::read_link(const std::string& path) const {
  return record(path, files_.read_link(path));
}

ErrorOr<std::vector<DirectoryEntry>> ReadMonitor::list(const std::string& path) const {
  return record(path, files_.list(path));
}

ErrorOr<std::string> ReadMonitor::read(const std::string& path, uint64_t limit) const {
  ErrorOr<std::string> bytes = record(path, files_.read(path, limit));
  if (bytes && observer_) observer_(path, *bytes);
  if (!bytes && means_absent(bytes.getError())) {
    const std::scoped_lock lock(mutex_);
    absent_.emplace(path, bytes.getError());
  }
  return bytes;
}

ErrorOr<std::string> ReadMonitor::read_head(const std::string& path, size_t count) const {
  return record(path, files_.read_head(path, count));
}

void ReadMonitor::check() const {
  const std::scoped_lock lock(mutex_);
  if (broken_.empty()) return;
  const auto& [path, error] = *broken_.begin();
  throw Error(fmt::format("cannot read {}: {}{}", path, error.message(),
                          error == too_many_files_open ? "; raise `ulimit -n`, or lower -j" : ""));
}

ReadMonitor::Failures ReadMonitor::denied() const {
  const std::scoped_lock lock(mutex_);
  return denied_;
}

ReadMonitor::Failures ReadMonitor::absent() const {
  const std::scoped_lock lock(mutex_);
  return absent_;
}

}  // namespace assertcat
