// Which files a build for linux/amd64 with cgo takes.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace assertcat::go {

using Tags = std::set<std::string, std::less<>>;

// By endings such as _windows.go and _linux_arm64_test.go.
[[nodiscard]] bool name_allows_build(std::string_view file_name, const Tags& tags);

// Nothing if the expression is malformed.
[[nodiscard]] std::optional<bool> constraint_holds(std::string_view expression, const Tags& tags);

}  // namespace assertcat::go
