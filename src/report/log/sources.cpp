#include "report/log/sources.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::report {
namespace {

namespace host = llvm::sys::fs;

void check(std::error_code error, const std::string& path) {
  if (error) throw Error(fmt::format("cannot read {}: {}", path, error.message()));
}

bool is_named_as_log(std::string_view name) {
  return contains(name, ".jsonl") || contains(name, ".ndjson");
}

bool begins_as_log(const std::string& path) {
  constexpr uint64_t kHeadBytes = 256;
  const auto head = llvm::MemoryBuffer::getFileSlice(path, kHeadBytes, 0, /*IsVolatile=*/true);
  check(head.getError(), path);
  llvm::StringRef text = llvm::StringRef(without_bom((*head)->getBuffer())).ltrim();
  return text.consume_front("{") && text.ltrim().starts_with("\"antithesis_");
}

class Finder {
 public:
  explicit Finder(llvm::function_ref<bool(std::string_view)> is_excluded)
      : is_excluded_(is_excluded) {}

  void add_argument(const std::string& path) {
    if (path == kStandardInput) return sources_.logs.push_back({path});
    host::file_status status;
    check(host::status(path, status), path);
    if (!host::is_directory(status)) return add_log({path}, status);
    const size_t before = found_;
    add_folder(path, "", status);
    if (found_ == before) {
      throw Error(fmt::format("{} holds no log (*.jsonl) and no run folder", path));
    }
  }

  void add_timeline(const RunRecord& run, const TimelineRecord& timeline) {
    const std::string drained = join_path(timeline.folder, kSdkLog);
    const std::string appended = join_path(join_path(timeline.folder, kOutputFolder), kSdkLog);
    const auto log_at = [&](const std::string& path) {
      return Log{path, true, run.command_for(timeline), !timeline.sets_cut_records_aside};
    };
    host::file_status status;
    check(host::status(drained, status), drained);
    add_log(log_at(drained), status);
    if (!host::status(appended, status) && host::is_regular_file(status)) {
      add_log(log_at(appended), status);
    }
  }

  Sources take() { return std::move(sources_); }

 private:
  bool is_new(const host::file_status& status) { return seen_.insert(status.getUniqueID()).second; }

  void add_log(Log log, const host::file_status& status) {
    ++found_;
    if (is_new(status)) sources_.logs.push_back(std::move(log));
  }

  void add_run(const std::string& folder) {
    ++found_;
    const RunRecord& run = sources_.runs.emplace_back(read_run(folder));
    std::ranges::move(read_manifest(join_path(folder, kRunManifestFolder)),
                      std::back_inserter(sources_.declarations));
    for (const TimelineRecord& timeline : run.timelines) add_timeline(run, timeline);
  }

  void add_folder(const std::string& folder, const std::string& relative,
                  const host::file_status& status) {
    if (!is_new(status)) {
      found_ += relative.empty() ? 1 : 0;
      return;
    }
    if (host::exists(join_path(folder, kRunFile))) return add_run(folder);
    std::set<std::string> names;
    std::error_code error;
    for (host::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      names.emplace(file_name_of(entry->path()));
    }
    check(error, folder);
    for (const std::string& name : names) {
      add_entry(join_path(folder, name), join_path(relative, name));
    }
  }

  void add_entry(const std::string& path, const std::string& relative) {
    const std::string_view name = file_name_of(path);
    if (name == ".git" || (is_excluded_ && is_excluded_(relative))) return;
    host::file_status status;
    const std::error_code error = host::status(path, status);
    if (is_named_as_log(name)) check(error, path);
    if (host::is_directory(status)) return add_folder(path, relative, status);
    if (host::is_regular_file(status) && (is_named_as_log(name) || begins_as_log(path))) {
      add_log({path}, status);
    }
  }

  llvm::function_ref<bool(std::string_view)> is_excluded_;
  Sources sources_;
  std::set<host::UniqueID> seen_;
  size_t found_ = 0;
};

}  // namespace

std::string to_string(Position position, std::span<const Log> logs) {
  return fmt::format("{}:{}", log_name(logs[position.log].path), position.line);
}

Sources find_sources(std::span<const std::string> paths,
                     llvm::function_ref<bool(std::string_view)> is_excluded) {
  Finder finder(is_excluded);
  for (const std::string& path : paths) finder.add_argument(path);
  return finder.take();
}

Sources sources_of(const RunRecord& run, const TimelineRecord& timeline) {
  Finder finder({});
  finder.add_timeline(run, timeline);
  Sources sources = finder.take();
  sources.runs.push_back({.seed = run.seed,
                          .arguments = run.arguments,
                          .is_one_timeline = true,
                          .state = RunRecord::State::kFinished,
                          .folder = run.folder,
                          .timelines = {timeline}});
  return sources;
}

}  // namespace assertcat::report
