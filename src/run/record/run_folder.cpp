#include "run/record/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <vector>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "report/log/run_record.h"
#include "run/system.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

namespace assertcat::run {
namespace {

namespace host = std::filesystem;

constexpr std::string_view kInventory = ".assertcat-files";  // paths, each ended by a NUL
constexpr std::string_view kAdvice = "Give -o a new or empty folder";

bool is_our_subfolder(llvm::StringRef name) {
  return name == llvm::StringRef(report::kRunManifestFolder) ||
         (name.consume_front(report::kTimelinePrefix) && std::ranges::all_of(name, llvm::isDigit));
}

// Our subfolders and all below them, parents first, relative to `folder`. No link is followed.
std::vector<std::string> contents_of(const std::string& folder) {
  std::vector<std::string> paths;
  for (host::recursive_directory_iterator entry(folder,
                                                host::directory_options::skip_permission_denied);
       entry != end(entry); ++entry) {
    if (entry.depth() == 0 && !is_our_subfolder(entry->path().filename().string())) {
      entry.disable_recursion_pending();
    } else {
      paths.push_back(entry->path().string().substr(folder.size() + 1));
    }
  }
  return paths;
}

// Programs leave read-only folders. What cannot be removed even so stays, and is listed as ours.
void remove_tree(const host::path& path) {
  std::error_code error;
  if (host::is_directory(host::symlink_status(path, error))) {
    host::permissions(path, host::perms::owner_all, host::perm_options::add, error);
    for (const auto& entry : host::directory_iterator(path, error)) remove_tree(entry.path());
  }
  host::remove(path, error);
}

}  // namespace

std::string unused_path(const std::string& stem) {
  std::string path = stem;
  for (int number = 2; host::exists(host::symlink_status(path)); ++number) {
    path = fmt::format("{}-{}", stem, number);
  }
  return path;
}

RunFolder::RunFolder(const std::string& path, llvm::function_ref<bool()> is_worth_keeping) {
  make_folder(path);
  path_ = host::canonical(path);
  lock();
  if (host::is_empty(path_)) return;
  if (!host::exists(join_path(path_, report::kRunFile))) {
    throw Error(fmt::format("{} is not empty, and is no run folder. {}", path, kAdvice));
  }
  if (!is_worth_keeping || !is_worth_keeping()) {
    clear_earlier_run();
    return;
  }
  kept_run_ = unused_path(path_ + "-failed");
  checked(rename(path_.c_str(), kept_run_.c_str()),
          "keep the failed run in " + path + " by moving it to " + kept_run_);
  make_folder(path_);
  lock();
}

void RunFolder::lock() {
  lock_ = Descriptor(
      checked(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "use the folder " + path_));
  // A run that was killed a moment ago may still be tidying up.
  for (int tries = 0; flock(lock_.get(), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK; ++tries) {
    if (tries == 100) throw Error(fmt::format("another run is using {}. {}", path_, kAdvice));
    usleep(10'000);
  }
}

void RunFolder::clear_earlier_run() const {
  const std::string inventory = join_path(path_, kInventory);
  const std::string listing = host::exists(inventory) ? read_host_file(inventory) : "";
  std::set<llvm::StringRef> listed;
  for (const llvm::StringRef path : llvm::split(listing, '\0')) listed.insert(path);
  std::vector<std::string> paths = contents_of(path_);
  for (const std::string& path : paths) {
    if (listed.contains(path)) continue;
    throw Error(fmt::format(
        "cannot replace the run in {}: it holds {}, which that run did not list as its own. {}",
        path_, path, kAdvice));
  }
  std::ranges::reverse(paths);
  for (const std::string& path : paths) host::remove(join_path(path_, path));
  host::remove(page_in(path_));
  host::remove(inventory);
}

std::string RunFolder::manifest() const { return join_path(path_, report::kRunManifestFolder); }

std::string RunFolder::timeline(uint64_t number) const {
  return join_path(path_, fmt::format("{}{}", report::kTimelinePrefix, number));
}

void RunFolder::remove_timeline(uint64_t number) const { remove_tree(timeline(number)); }

void RunFolder::remove_data(uint64_t number) const {
  for (const char* name : {kDataFolder, kScratchFolder}) {
    remove_tree(join_path(timeline(number), name));
  }
}

std::string RunFolder::page_in(const std::string& folder) {
  return join_path(folder, "report.html");
}

void RunFolder::seal() const {
  std::string listing;
  for (const std::string& path : contents_of(path_)) listing += path + '\0';
  write_file_atomically(join_path(path_, kInventory), listing);
}

}  // namespace assertcat::run
