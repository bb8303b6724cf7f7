// Seeds: the assemblies that mcs makes of fixtures/dotnet.
#include <cstdint>

#include "../bytecode/fuzz.h"
#include "dotnet/dotnet.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  bytecode::fuzz(dotnet::extract, {"a.dll", "/a.dll", Language::kDotnet}, {data, size});
  return 0;
}
