#pragma once

#include <string>
#include <string_view>

namespace assertcat {

// Appends to a log on the host that other processes may be appending to, so that no line of theirs
// or ours is torn. Makes the file and its folder if need be, and never waits for a pipe's reader to
// appear. Every line ends in "\n". Throws Error.
void append_lines(const std::string& path, std::string_view lines);

}  // namespace assertcat
