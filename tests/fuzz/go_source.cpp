// The header, constraints, go.mod, the splitter and all behind them, which must also agree with the
// slow way.
#include <cstdint>
#include <cstdlib>

#include "languages/go/go.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  const std::string text(data, data + size);
  MemoryFileSystem files;
  files.add_file("/a.go", text);
  files.add_file("/check/b.go", text);
  files.add_file("/go.mod", "module shop\n" + text);
  files.add_file("/go.work", text);
  const std::vector<SourceFile> sources = {{"a.go", "/a.go"}, {"check/b.go", "/check/b.go"}};
  const auto read = [&](Shortcuts shortcuts) {
    Catalog catalog = go::kLanguage.extract(
        {.files = files, .own = sources, .catalog = "/", .shortcuts = shortcuts}, Workers());
    catalog.normalize();
    std::vector<std::pair<Location, std::string>> sites;
    sites.reserve(catalog.sites.size());
    for (const Site& site : catalog.sites) sites.emplace_back(site.location, site.message);
    return std::tuple(sites, catalog.unresolved, catalog.observations);
  };
  if (read(Shortcuts::kOn) != read(Shortcuts::kOff)) std::abort();
  return 0;
}
