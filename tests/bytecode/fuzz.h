#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>

#include "languages/front_end.h"
#include "support/text.h"
#include "support/workers.h"
#include "trees/memory_file_system.h"

namespace assertcat::bytecode {

// Whatever the bytes, a front end must neither crash nor throw, and its messages are valid text.
inline void fuzz(const Language& language, const SourceFile& source,
                 std::span<const uint8_t> bytes) {
  MemoryFileSystem files;
  files.add_file(source.real_path, std::string(bytes.begin(), bytes.end()));
  for (const Site& site : language.extract({files, {&source, 1}}, Workers(1)).sites) {
    if (!is_utf8(site.message)) std::abort();
  }
}

}  // namespace assertcat::bytecode
