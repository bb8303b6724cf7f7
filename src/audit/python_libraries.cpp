#include "audit/python_libraries.h"

#include <algorithm>
#include <set>

#include <llvm/ADT/StringExtras.h>

#include "audit/facts.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

constexpr std::string_view kSdkPackage = "antithesis";

bool holds_packages(llvm::StringRef grandparent, llvm::StringRef folder) {
  return folder == "site-packages" || folder == "dist-packages" || folder == "node_modules" ||
         (grandparent.starts_with("lib") && folder.starts_with("python") && folder.contains('.')) ||
         (grandparent == "usr" && (folder == "lib" || folder == "share"));
}

// The name of the package that installed it, or "" if it is not where packages are installed.
std::string_view installed_package_of(const WalkEntry& entry) {
  if (!entry.selected() || entry.language != Language::kPython) return "";
  std::string_view package;
  llvm::StringRef grandparent;
  llvm::StringRef parent;
  for (const llvm::StringRef name : llvm::split(entry.target, '/')) {
    if (holds_packages(grandparent, parent)) package = name.split('.').first;
    grandparent = std::exchange(parent, name);
  }
  return package;
}

bool may_import(llvm::StringRef text, std::string_view name) {
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (size_t at = 0; (at = find_bytes(text, name, at)) != llvm::StringRef::npos;) {
    if (is_in_word(at - 1) || is_in_word(at + name.size())) {
      ++at;
      continue;
    }
    const size_t end = text.find('\n', at);
    const llvm::StringRef line = text.slice(text.rfind('\n', at) + 1, end);
    if (line.contains("import") || line.contains("from")) return true;
    at = end;
  }
  return false;
}

}  // namespace

void drop_unrelated_libraries(const FileSystem& files, const Workers& workers,
                              std::vector<WalkEntry>& entries) {
  struct Installed {
    const WalkEntry* entry;
    std::string_view package;
    bool is_related = false;
  };
  std::vector<Installed> unsettled;
  for (const WalkEntry& entry : entries) {
    const std::string_view package = installed_package_of(entry);
    if (!package.empty() && package != kSdkPackage) unsettled.push_back({&entry, package});
  }
  std::set<std::string, std::less<>> related;
  for (std::vector<std::string_view> sought = {kSdkPackage}; !sought.empty();) {
    workers.for_each("Searching installed Python", unsettled.size(), [&](size_t item, unsigned) {
      const ErrorOr<std::string> text = files.read(unsettled[item].entry->target, kMaxTextBytes);
      unsettled[item].is_related = !text || std::ranges::any_of(sought, [&](std::string_view name) {
        return may_import(*text, name);
      });
    });
    sought.clear();
    for (const Installed& file : unsettled) {
      if (file.is_related && related.emplace(file.package).second) sought.push_back(file.package);
    }
    std::erase_if(unsettled, [&](const Installed& file) { return related.contains(file.package); });
  }
  std::erase_if(entries, [&](const WalkEntry& entry) {
    const std::string_view package = installed_package_of(entry);
    return !package.empty() && !related.contains(package);
  });
}

}  // namespace assertcat::audit
