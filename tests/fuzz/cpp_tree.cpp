// The whole C++ front end, on a source and a header that a form feed parts. Seeds:
// fixtures/cpp/*.txt.
#include <cstdint>

#include <llvm/ADT/StringRef.h>

#include "languages/cpp/cpp.h"
#include "trees/memory_file_system.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace assertcat;
  const auto [source, header] =
      llvm::StringRef(reinterpret_cast<const char*>(data), size).split('\f');
  MemoryFileSystem tree;
  tree.add_file("/src/a.cc", "#include <antithesis_sdk.h>\n#include \"a.h\"\n" + source.str());
  tree.add_file("/src/a.h", header.str());
  const std::vector<SourceFile> sources = {{"a.cc", "/src/a.cc"}, {"a.h", "/src/a.h"}};
  (void)cpp::kLanguage.extract({.files = tree, .own = sources, .catalog = "/src"}, Workers());
  return 0;
}
