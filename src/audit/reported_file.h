// The file that a location names, for the passes that read what findings point to.
#pragma once

#include <map>
#include <string>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include "audit/facts.h"

namespace assertcat::audit {

struct ReportedFile {
  const Project& project;
  std::string real_path;
  std::string bytes;  // empty unless it is a text file that can be read
};

// `file` has no line. Throws Error if the read fails by a fault of the machine.
[[nodiscard]] ReportedFile read_reported_file(const Facts& facts, const Location& file);

[[nodiscard]] inline Location file_of(const Location& location) {
  return {location.image, location.file};
}

// Calls `visit(location, file, value)` for each entry, on any thread.
template <class Value, class Visit>
void for_each_file(std::map<Location, Value>& by_file, const Facts& facts, const Workers& workers,
                   Visit visit) {
  const auto entries = llvm::to_vector(llvm::make_pointer_range(by_file));
  workers.for_each("Reading the findings' files", entries.size(), [&](size_t item, unsigned) {
    auto& [location, value] = *entries[item];
    visit(location, read_reported_file(facts, location), value);
  });
}

}  // namespace assertcat::audit
