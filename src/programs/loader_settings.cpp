#include "programs/loader_settings.h"

#include <set>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/GlobPattern.h>

#include "programs/elf_file.h"
#include "support/error.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::programs {
namespace {

constexpr uint64_t kMaxSettingsBytes = uint64_t{16} << 20;

std::optional<std::string> read_if_there(const FileSystem& files, const std::string& path) {
  const ErrorOr<Resolved> real = resolve(files, path);
  if (real ? real->status.type != FileType::kRegular : means_absent(real.getError())) {
    return std::nullopt;
  }
  ErrorOr<std::string> text = real ? files.read(real->path, kMaxSettingsBytes) : real.getError();
  if (!text) throw Error(path + ": " + describe_read_error(text.getError(), kMaxSettingsBytes));
  return std::move(*text);
}

std::vector<std::string> files_matching(const FileSystem& files, const std::string& pattern) {
  std::vector<std::string> paths;
  const auto glob = llvm::expectedToOptional(llvm::GlobPattern::create(file_name_of(pattern), 1));
  const ErrorOr<Resolved> folder = resolve(files, parent_of(pattern));
  if (!glob || !folder) return paths;
  if (const auto entries = files.list(folder->path)) {
    for (const DirectoryEntry& entry : *entries) {
      if (glob->match(entry.name)) paths.push_back(join_path(folder->path, entry.name));
    }
  }
  return paths;
}

}  // namespace

std::multimap<std::string, std::string> read_library_cache(const FileSystem& files) {
  constexpr size_t kCountAt = 20, kHeaderBytes = 48, kEntryBytes = 24;
  constexpr uint32_t kAmd64Library = 0x303;
  const std::string file = read_if_there(files, "/etc/ld.so.cache").value_or("");
  // Before glibc 2.32, a table in an older format comes first.
  const llvm::StringRef cache = llvm::StringRef(file).substr(file.find("glibc-ld.so.cache1.1"));
  const auto number = [&](size_t at) { return llvm::support::endian::read32le(cache.data() + at); };
  std::multimap<std::string, std::string> libraries;
  if (cache.size() < kHeaderBytes) return libraries;
  const size_t count =
      std::min<size_t>(number(kCountAt), (cache.size() - kHeaderBytes) / kEntryBytes);
  const auto path_at = [&](size_t at) { return string_at(cache.substr(number(at), 512), 0); };
  for (size_t at = kHeaderBytes; at < kHeaderBytes + count * kEntryBytes; at += kEntryBytes) {
    if (number(at) == kAmd64Library) libraries.emplace(path_at(at + 4), path_at(at + 8));
  }
  return libraries;
}

std::vector<std::string> configured_folders(const FileSystem& files) {
  std::vector<std::string> folders;
  std::set<std::string> seen;
  for (std::vector<std::string> unread = {"/etc/ld.so.conf"}; !unread.empty();) {
    const std::string path = std::move(unread.back());
    unread.pop_back();
    if (!seen.insert(path).second) continue;
    const std::string text = read_if_there(files, path).value_or("");
    for (llvm::StringRef line : llvm::split(text, '\n')) {
      line = line.split('#').first.trim();
      if (line.starts_with("/")) folders.push_back(line.str());
      if (!line.consume_front("include")) continue;
      llvm::append_range(unread, files_matching(files, join_path(parent_of(path), line.trim())));
    }
  }
  return folders;
}

std::vector<std::string> glibc_folders(const FileSystem& files, const std::string& loader) {
  const std::string bytes = read_if_there(files, loader).value_or("");
  std::vector<std::string> folders;
  for (llvm::StringRef text : llvm::split(bytes, '\0')) {
    // The list may follow other data with nothing between.
    text = text.substr(text.find('/'));
    if (text.ends_with("/") && text.contains("/lib") && llvm::all_of(text, llvm::isPrint)) {
      folders.push_back(text.drop_back().str());
    }
  }
  if (!folders.empty()) return folders;
  return {"/lib/x86_64-linux-gnu",
          "/usr/lib/x86_64-linux-gnu",
          "/lib64",
          "/usr/lib64",
          "/lib",
          "/usr/lib"};
}

std::vector<std::string> musl_folders(const FileSystem& files, const std::string& loader) {
  const std::string list =
      read_if_there(files, join_path(parent_of(parent_of(loader)), "etc/ld-musl-x86_64.path"))
          .value_or("/lib:/usr/local/lib:/usr/lib");
  llvm::SmallVector<llvm::StringRef> folders;
  llvm::SplitString(list, folders, ":\n");
  return {folders.begin(), folders.end()};
}

}  // namespace assertcat::programs
