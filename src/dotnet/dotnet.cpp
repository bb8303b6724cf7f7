#include "dotnet/dotnet.h"

namespace assertcat::dotnet {

Catalog extract(const FileSystem&, std::span<const SourceFile> sources, Shortcuts, const Workers&) {
  Catalog catalog;
  for (const SourceFile& source : sources) {
    catalog.observations.push_back(
        {{.file = source.path}, Observation::Type::kUnreadable, "this language is not read yet"});
  }
  return catalog;
}

}  // namespace assertcat::dotnet
