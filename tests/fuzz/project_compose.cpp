// YAML, interpolation, env files, `extends` and `include`.
#include <cstdint>

#include "project/compose/compose.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  const std::string text(data, data + size);
  // A form feed starts the env file.
  const size_t end = std::min(text.find('\f'), size);
  MemoryFileSystem files;
  files.add_file("/compose.yaml", text.substr(0, end));
  files.add_file("/lib/base.yaml", text.substr(0, end));
  files.add_file("/.env", text.substr(end));
  std::ignore = compose::is_compose_file("/compose.yaml", text);
  std::ignore = compose::read(files, {{std::string("/compose.yaml")}});
  return 0;
}
