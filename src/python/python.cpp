#include "python/python.h"

namespace assertcat::python {

Catalog extract(const FileSystem&, std::span<const SourceFile> sources, Shortcuts, const Workers&) {
  Catalog catalog;
  for (const SourceFile& source : sources) {
    catalog.observations.push_back(
        {{.file = source.path}, Observation::Type::kUnreadable, "this language is not read yet"});
  }
  return catalog;
}

}  // namespace assertcat::python
