#pragma once

#include <span>

#include "languages/cpp/index/include_graph.h"

namespace assertcat::cpp {

// Two members have the same number if each includes the other, directly or not. Other files have 0.
[[nodiscard]] FileTable<size_t> number_circles(const IncludeGraph& graph,
                                               std::span<const File* const> members,
                                               size_t id_limit);

}  // namespace assertcat::cpp
