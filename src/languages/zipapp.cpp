#include "languages/zipapp.h"

#include <llvm/ADT/StringRef.h>

#include "languages/bytecode/reader.h"
#include "languages/java/zip.h"
#include "support/text.h"

namespace assertcat {

bool starts_as_zipapp(std::string_view bytes) {
  return bytes.starts_with("#!") && llvm::StringRef(bytes).split('\n').second.starts_with("PK\3\4");
}

bool zipapp_may_assert(std::string_view bytes) {
  uint64_t bytes_left = uint64_t{256} << 20;
  try {
    for (const java::ZipEntry& entry : java::list_zip(bytes)) {
      if (!entry.name.ends_with(".py") || entry.name.starts_with("antithesis/") ||
          contains(entry.name, "-packages/antithesis/")) {
        continue;
      }
      if (entry.size > bytes_left) return true;
      bytes_left -= entry.size;
      const java::ZipContent source = java::unpack(bytes, entry);
      if (contains(source.bytes, "antithesis.assertions") ||
          (contains(source.bytes, "from antithesis import") &&
           contains(source.bytes, "assertions"))) {
        return true;
      }
    }
  } catch (const bytecode::Unreadable&) {
    return true;
  }
  return false;
}

}  // namespace assertcat
