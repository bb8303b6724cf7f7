#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

#include "model/catalog.h"
#include "support/text.h"
#include "support/workers.h"
#include "trees/memory_file_system.h"

namespace assertcat::bytecode {

// Whatever the bytes, a front end must neither crash nor throw, and its messages are valid text.
template <class Extract>
void fuzz(Extract extract, const SourceFile& source, std::span<const uint8_t> bytes) {
  MemoryFileSystem files;
  files.add_file(source.real_path, std::string(bytes.begin(), bytes.end()));
  for (const Site& site : extract(files, {&source, 1}, Shortcuts::kOn, Workers(1)).sites) {
    if (!is_utf8(site.message)) std::abort();
  }
}

}  // namespace assertcat::bytecode
