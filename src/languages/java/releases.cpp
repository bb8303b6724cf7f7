#include "languages/java/releases.h"

#include <algorithm>
#include <map>
#include <set>

#include <llvm/ADT/StringExtras.h>

namespace assertcat::java {
namespace {

constexpr int kFirstVersion = 9;

struct ClassName {
  int version = 0;             // 0 for the base copy
  std::string_view outermost;  // nested classes are replaced together with it
};

ClassName parse_name(llvm::StringRef name) {
  ClassName result;
  if (name.consume_front("META-INF/versions/") && name.consumeInteger(10, result.version))
    return {};
  name.consume_front("/");
  name.consume_back(".class");
  result.outermost = name.substr(0, name.find('$'));
  return result;
}

bool is_multi_release(std::string_view jar_manifest) {
  return llvm::any_of(llvm::split(jar_manifest, '\n'), [](llvm::StringRef line) {
    return line.rtrim().equals_insensitive("Multi-Release: true");
  });
}

// By version, the entries of one class and of those nested in it.
using Copies = std::map<int, std::vector<Catalog*>>;

void drop_calls(const std::vector<Catalog*>& copy) {
  for (Catalog* catalog : copy) {
    catalog->sites.clear();
    catalog->unresolved.clear();
  }
}

// A message that all of them have is listed once, from the newest.
void keep_common(const Copies& copies) {
  std::map<std::pair<std::string, Kind>, std::set<int>> versions;
  for (const auto& [version, copy] : copies) {
    for (const Catalog* catalog : copy) {
      for (const Site& site : catalog->sites) versions[{site.message, site.kind}].insert(version);
    }
  }
  for (const auto& [version, copy] : copies) {
    const auto is_common = [&](const Site& site) {
      return versions.at({site.message, site.kind}).size() == copies.size();
    };
    for (Catalog* catalog : copy) {
      if (version != copies.rbegin()->first) std::erase_if(catalog->sites, is_common);
      for (Site& site : catalog->sites) {
        if (!is_common(site)) site.left_out = LeftOut::kSomeJavaReleases;
      }
    }
  }
}

}  // namespace

bool is_versioned(std::string_view name) { return parse_name(name).version > 0; }

void choose_releases(std::span<ScannedEntry> entries, std::string_view jar_manifest) {
  const bool multi_release = is_multi_release(jar_manifest);
  std::map<std::string_view, Copies> classes;
  int oldest_java = 0;  // that can load any base class
  for (ScannedEntry& entry : entries) {
    if (entry.release == 0) continue;
    const auto [version, outermost] = parse_name(entry.name);
    if (version > 0 && (!multi_release || version < kFirstVersion)) {
      drop_calls({&entry.catalog});
      continue;
    }
    if (version == 0 && (oldest_java == 0 || entry.release < oldest_java))
      oldest_java = entry.release;
    classes[outermost][version].push_back(&entry.catalog);
  }
  for (auto& [name, copies] : classes) {
    copies.try_emplace(0);
    while (copies.size() > 1 && std::next(copies.begin())->first <= oldest_java) {
      drop_calls(copies.extract(copies.begin()).mapped());
    }
    keep_common(copies);
  }
}

void leave_out_copy(Catalog& catalog) {
  for (Site& site : catalog.sites) site.left_out = LeftOut::kSomeJavaReleases;
}

}  // namespace assertcat::java
