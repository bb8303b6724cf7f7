#pragma once

#include <cstdint>
#include <string_view>

namespace assertcat {

// Whether a scan is likely to read the file at `path`, which starts with `head`. It is for a tree
// that must choose what to keep before it can be walked.
[[nodiscard]] bool is_likely_read(std::string_view path, std::string_view head, uint64_t size);

// The same for an audit, which also reads programs and what tells how they start.
[[nodiscard]] bool is_likely_audited(std::string_view path, std::string_view head, uint64_t size);

}  // namespace assertcat
