#include "programs/loader.h"

#include <array>
#include <deque>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "programs/loader_settings.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"
#include "trees/read_monitor.h"

namespace assertcat::programs {
namespace {

using Type = LoadFault::Type;

// glibc tries these in each folder, as the processor allows.
constexpr std::array<std::string_view, 6> kSubfolders = {
    "", "glibc-hwcaps/x86-64-v2/", "glibc-hwcaps/x86-64-v3/", "tls/", "haswell/", "x86_64/"};

bool is_part_of_musl(llvm::StringRef name) {
  return name.consume_front("lib") && name.contains('.') &&
         llvm::is_contained({"c", "pthread", "rt", "m", "dl", "util", "xnet"},
                            name.split('.').first);
}

std::string substitute(std::string text, const std::string& name, std::string_view value) {
  for (const std::string& spelling : {"${" + name + "}", "$" + name}) {
    for (size_t at = 0; (at = text.find(spelling, at)) != std::string::npos; at += value.size()) {
      text.replace(at, spelling.size(), value);
    }
  }
  return text;
}

}  // namespace

Loader::Loader(const FileSystem& files, std::string working_directory, std::string library_path,
               std::string preload)
    : files_(files),
      working_directory_(std::move(working_directory)),
      library_path_(std::move(library_path)),
      preload_(std::move(preload)) {}

const Linkage* Loader::linkage_at(const std::string& path) {
  const ErrorOr<Resolved> real = resolve(files_, path);
  if (real.getError() == std::errc::permission_denied) {
    throw Error(path + ": " + real.getError().message());
  }
  if (!real || real->status.type != FileType::kRegular) return nullptr;
  auto known = linkages_.find(real->path);
  if (known == linkages_.end()) {
    const ErrorOr<std::string> head = files_.read_head(real->path, FileSystem::kMaxHeadBytes);
    if (!head) throw Error(path + ": " + head.getError().message());
    std::optional<Linkage> linkage;
    if (architecture_of(*head) == kPlatformArchitecture) {
      linkage = ElfFile(files_, real->path).linkage();
    }
    known = linkages_.emplace(real->path, std::move(linkage)).first;
  }
  return known->second ? &*known->second : nullptr;
}

const Loader::Defaults& Loader::defaults_of(const std::string& loader) {
  if (const auto known = defaults_.find(loader); known != defaults_.end()) return known->second;
  // Alpine's libc6-compat links glibc's loader to musl's.
  const ErrorOr<Resolved> real = resolve(files_, loader);
  const bool is_musl = contains(loader, "ld-musl") || (real && contains(real->path, "ld-musl"));
  Defaults defaults{is_musl,
                    is_musl ? musl_folders(files_, loader) : glibc_folders(files_, loader)};
  return defaults_[loader] = std::move(defaults);
}

void Loader::add_folders(std::string_view list, const Loaded& owner,
                         std::vector<std::string>& folders) const {
  if (list.empty()) return;
  for (const llvm::StringRef written : llvm::split(list, ':')) {
    const std::string folder =
        join_path(working_directory_, substitute(written.str(), "ORIGIN", parent_of(owner.path)));
    if (!contains(folder, "$")) {
      folders.push_back(folder);
      continue;
    }
    for (const std::string_view lib : {"lib", "lib64", "lib/x86_64-linux-gnu"}) {
      for (const std::string_view platform : {"x86_64", "haswell"}) {
        folders.push_back(substitute(substitute(folder, "LIB", lib), "PLATFORM", platform));
      }
    }
  }
}

// Those that come before the system's.
std::vector<std::string> Loader::own_folders(const Loaded& user, bool is_musl) const {
  std::vector<const Loaded*> chain = {&user};
  while (chain.back()->needed_by != nullptr) chain.push_back(chain.back()->needed_by);
  std::string library_path = library_path_;
  std::ranges::replace(library_path, is_musl ? '\n' : ';', ':');
  std::vector<std::string> folders;
  if (!is_musl && !user.linkage->runpath) {
    for (const Loaded* owner : chain) add_folders(owner->linkage->rpath, *owner, folders);
  }
  add_folders(library_path, *chain.back(), folders);
  if (!is_musl) chain.resize(user.linkage->runpath ? 1 : 0);
  for (const Loaded* owner : chain) {
    add_folders(owner->linkage->runpath.value_or(owner->linkage->rpath), *owner, folders);
  }
  return folders;
}

std::string Loader::find(const std::string& name, const Loaded& user, const Defaults& defaults) {
  std::vector<std::string> paths;
  const auto add_each = [&](const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
      for (const std::string_view below : std::span(kSubfolders).first(defaults.is_musl ? 1 : 6)) {
        paths.push_back(join_path(folder, std::string(below) + name));
      }
    }
  };
  if (contains(name, "/")) {
    add_folders(name, user, paths);
  } else {
    add_each(own_folders(user, defaults.is_musl));
    if (!defaults.is_musl) {
      if (!cache_) cache_ = read_library_cache(files_);
      for (const auto& entry : llvm::make_range(cache_->equal_range(name))) {
        const bool is_default = llvm::is_contained(defaults.folders, parent_of(entry.second));
        if (!is_default || !user.linkage->skips_default_folders) paths.push_back(entry.second);
      }
    }
    if (defaults.is_musl || !user.linkage->skips_default_folders) add_each(defaults.folders);
  }
  const auto found =
      std::ranges::find_if(paths, [&](const auto& path) { return linkage_at(path) != nullptr; });
  return found == paths.end() ? "" : *found;
}

std::string Loader::find_anywhere(const std::string& name) {
  if (!all_libraries_) {
    all_libraries_.emplace();
    for (std::deque<std::string> folders = {"/"}; !folders.empty(); folders.pop_front()) {
      auto entries = files_.list(folders.front());
      if (!entries) continue;
      std::ranges::sort(*entries, {}, &DirectoryEntry::name);
      for (const DirectoryEntry& entry : *entries) {
        std::string path = join_path(folders.front(), entry.name);
        if (entry.type != FileType::kDirectory) {
          if (contains(entry.name, ".so")) all_libraries_->emplace(entry.name, std::move(path));
        } else if (path != "/proc" && path != "/sys" && path != "/dev") {
          folders.push_back(std::move(path));
        }
      }
    }
  }
  for (const auto& entry : llvm::make_range(all_libraries_->equal_range(name))) {
    if (linkage_at(entry.second) != nullptr) return entry.second;
  }
  return "";
}

LoadFault Loader::describe_absent(const std::string& name, const Loaded& user,
                                  const Defaults& defaults) {
  LoadFault fault{Type::kNoLibrary, name, user.needed_by == nullptr ? "" : user.path};
  for (const std::string& folder : configured_folders(files_)) {
    if (defaults.is_musl || linkage_at(join_path(folder, name)) == nullptr) continue;
    fault.type = Type::kNotCached;
    fault.found_at = join_path(folder, name);
    return fault;
  }
  fault.found_at = find_anywhere(name);
  if (!fault.found_at.empty()) fault.type = Type::kNotSearched;
  return fault;
}

std::vector<LoadFault> Loader::faults_of(const std::string& program) {
  const Linkage* own = linkage_at(program);
  if (own == nullptr || own->loader.empty()) return {};
  const std::string loader = join_path(working_directory_, own->loader);
  const Linkage* of_loader = linkage_at(loader);
  if (of_loader == nullptr) return {{Type::kNoLoader, own->loader}};
  // It stands in for glibc's loader, and has musl's load the program in a way of its own.
  if (resolve(files_, "/lib/libgcompat.so.0")) return {};
  const Defaults& defaults = defaults_of(loader);

  std::vector<LoadFault> faults;
  std::deque<Loaded> loaded = {{program, own}};
  const Loaded loader_itself{loader, of_loader};
  std::map<std::string, const Loaded*> by_name = {{of_loader->soname, &loader_itself}};
  const auto load = [&](const std::string& name, const Loaded& user) {
    if (by_name.contains(name) || (defaults.is_musl && is_part_of_musl(name))) return true;
    const std::string path = find(name, user, defaults);
    if (path.empty()) return false;
    const Loaded& library = loaded.emplace_back(Loaded{path, linkage_at(path), &user});
    by_name.emplace(name, &library);
    by_name.emplace(library.linkage->soname, &library);
    return true;
  };
  llvm::SmallVector<llvm::StringRef> preloaded;
  llvm::SplitString(preload_, preloaded, ": ");
  for (const llvm::StringRef name : preloaded) load(name.str(), loaded.front());
  for (size_t next = 0; next < loaded.size(); ++next) {
    const Loaded& user = loaded[next];
    for (const std::string& name : user.linkage->needed) {
      if (load(name, user)) continue;
      by_name.emplace(name, nullptr);
      faults.push_back(describe_absent(name, user, defaults));
    }
    for (const auto& [name, version] : user.linkage->needed_versions) {
      const auto found = by_name.find(name);
      if (defaults.is_musl || found == by_name.end() || found->second == nullptr) continue;
      const std::vector<std::string>& versions = found->second->linkage->versions;
      if (versions.empty() || llvm::is_contained(versions, version)) continue;
      faults.push_back(
          {Type::kNoVersion, version, next == 0 ? "" : user.path, found->second->path});
    }
  }
  return faults;
}

}  // namespace assertcat::programs
