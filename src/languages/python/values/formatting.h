// Python's ways of turning values into text. Where we might differ from it, the result is unknown.
#pragma once

#include <string_view>

#include "languages/python/values/value.h"

namespace assertcat::python {

// A replacement field: `conversion` is "", "s", "r" or "a".
[[nodiscard]] Value format_field(const Value& value, std::string_view conversion,
                                 std::string_view spec);

[[nodiscard]] Value concatenate(Values strings, std::string_view separator = {});

// pattern % arguments
[[nodiscard]] Value format_with_percent(std::string_view pattern, const Value& arguments);

// pattern.format(*positional, **keywords)
[[nodiscard]] Value format_with_braces(std::string_view pattern, Values positional,
                                       const Value& keywords);

}  // namespace assertcat::python
