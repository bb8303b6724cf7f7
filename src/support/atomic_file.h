#pragma once

#include <string>
#include <string_view>

namespace assertcat {

// Replaces a file on the host in one step, making its folder if need be: a reader, a kill or a full
// disk finds the old bytes or the new. They are staged in `staging_folder`, which must exist on the
// same file system, or else beside the file. Throws Error.
void write_file_atomically(const std::string& path, std::string_view bytes,
                           const std::string& staging_folder = {});

}  // namespace assertcat
