// Nearly all the Python in an image is installed libraries that have nothing to do with the SDK.
#pragma once

#include <vector>

#include "walk/walk.h"

namespace assertcat::audit {

// Drops the files of each installed package that imports neither the SDK nor, at any remove, an
// installed package that does. It only searches bytes, and leaves the front end much less to
// follow.
void drop_unrelated_libraries(const FileSystem& files, const Workers& workers,
                              std::vector<WalkEntry>& entries);

}  // namespace assertcat::audit
