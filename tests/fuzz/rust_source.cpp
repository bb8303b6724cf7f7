// The lexer, the macro matcher and all behind them. The input is also read as the Cargo.toml.
#include <cstdint>

#include "languages/rust/rust.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  const std::string text(data, data + size);
  MemoryFileSystem files;
  files.add_file("/src/main.rs", text + "\n// antithesis_sdk\n");
  files.add_file("/Cargo.toml", text.starts_with('[') ? text : "package.name = 'a'");
  const std::vector<SourceFile> sources = {{"src/main.rs", "/src/main.rs"}};
  rust::kLanguage.extract({.files = files, .own = sources}, Workers());
  return 0;
}
