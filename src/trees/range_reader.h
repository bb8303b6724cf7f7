// What a FileSystem also offers if a part of a file costs it less than the whole. A program may be
// gigabytes long, and little of it says how it is loaded.
#pragma once

#include "trees/file_system.h"

namespace assertcat {

class RangeReader {
 public:
  virtual ~RangeReader() = default;

  // The range lies within a regular file. Gives errc::not_supported if this one must be read whole.
  [[nodiscard]] virtual ErrorOr<std::string> read_range(const std::string& path, uint64_t offset,
                                                        uint64_t count) const = 0;
};

}  // namespace assertcat
