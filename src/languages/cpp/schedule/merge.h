#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

// Thousands of units may each read one header, and find the same sites. Any thread may call.
class RepeatFilter {
 public:
  // Drops the sites in headers that an earlier reading has. The rest must then stay where they are.
  void drop_from(Reading& reading, const File& unit);

 private:
  struct Less {
    bool operator()(const Site* a, const Site* b) const;
  };

  std::mutex mutex_;
  std::set<const Site*, Less> kept_;
};

// Makes one account of what several units saw of the same files. A site that any unit compiles is
// live, whatever the others do with it.
[[nodiscard]] Catalog merge(std::vector<Reading> readings);

}  // namespace assertcat::cpp
