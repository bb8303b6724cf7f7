#pragma once

#include <span>

#include "fs/file_system.h"
#include "model/catalog.h"
#include "support/workers.h"

namespace assertcat::java {

[[nodiscard]] Catalog extract(const FileSystem& files, std::span<const SourceFile> sources,
                              Shortcuts shortcuts, const Workers& workers);

}  // namespace assertcat::java
