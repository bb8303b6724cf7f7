#pragma once

#include <span>

#include "model/catalog.h"
#include "support/workers.h"
#include "trees/file_system.h"

namespace assertcat::python {

[[nodiscard]] Catalog extract(const FileSystem& files, std::span<const SourceFile> sources,
                              Shortcuts shortcuts, const Workers& workers);

}  // namespace assertcat::python
