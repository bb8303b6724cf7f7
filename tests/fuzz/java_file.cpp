// Seeds: the classes that javac makes of fixtures/java, and JARs of them. The reader goes by the
// first bytes, so one target serves both.
#include <cstdint>

#include "../bytecode/fuzz.h"
#include "languages/java/java.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  bytecode::fuzz(java::kLanguage, {"a.class", "/a.class"}, {data, size});
  return 0;
}
