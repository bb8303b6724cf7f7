// The files that tell a loader where to look.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "trees/file_system.h"

namespace assertcat::programs {

// The paths of the amd64 libraries in /etc/ld.so.cache, by name.
[[nodiscard]] std::multimap<std::string, std::string> read_library_cache(const FileSystem& files);

// Those of /etc/ld.so.conf, which count only once ldconfig has put them into the cache.
[[nodiscard]] std::vector<std::string> configured_folders(const FileSystem& files);

// Where a loader looks last. Distributions differ, so glibc's list is read from the loader itself.
[[nodiscard]] std::vector<std::string> glibc_folders(const FileSystem& files,
                                                     const std::string& loader);
[[nodiscard]] std::vector<std::string> musl_folders(const FileSystem& files,
                                                    const std::string& loader);

}  // namespace assertcat::programs
