// A compiler drops a static function that nothing uses, and the C SDK's records in it.
#pragma once

#include <span>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

// Leaves out the sites of each one whose name stands only once in the project, and that no macro
// may put together.
void leave_out_unused_functions(const Project& project, std::span<Reading> readings,
                                const Workers& workers);

}  // namespace assertcat::cpp
