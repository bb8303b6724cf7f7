// Python programs that are one ZIP archive, which no front end reads.
#pragma once

#include <string_view>

namespace assertcat {

// A "#!" line, and then an archive.
[[nodiscard]] bool starts_as_zipapp(std::string_view bytes);

// Whether a module other than the SDK's own imports its assertions. True too where the archive
// cannot be searched.
[[nodiscard]] bool zipapp_may_assert(std::string_view bytes);

}  // namespace assertcat
