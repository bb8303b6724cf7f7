// Seeds: the assemblies that mcs makes of fixtures/dotnet.
#include <cstdint>

#include "../bytecode/fuzz.h"
#include "languages/dotnet/dotnet.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  bytecode::fuzz(dotnet::kLanguage, {"a.dll", "/a.dll"}, {data, size});
  return 0;
}
