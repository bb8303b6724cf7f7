// The line scanner, string literals and all behind them, which must also agree with the slow way.
#include <cstdint>
#include <cstdlib>

#include "languages/python/python.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  MemoryFileSystem files;
  files.add_file("/a.py", std::string(data, data + size));
  const std::vector<SourceFile> sources = {{"a.py", "/a.py"}};
  const auto read = [&](Shortcuts shortcuts) {
    Catalog catalog = python::kLanguage.extract(
        {.files = files, .own = sources, .shortcuts = shortcuts}, Workers());
    catalog.normalize();
    std::vector<std::pair<Location, std::string>> sites;
    sites.reserve(catalog.sites.size());
    for (const Site& site : catalog.sites) sites.emplace_back(site.location, site.message);
    return sites;
  };
  if (read(Shortcuts::kOn) != read(Shortcuts::kOff)) std::abort();
  return 0;
}
