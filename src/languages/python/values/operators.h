// Python's operators on data. Whatever we do not model, or would raise, is unknown.
#pragma once

#include <string_view>

#include "languages/python/values/value.h"

namespace assertcat::python {

[[nodiscard]] Value parse_number(std::string_view digits);
[[nodiscard]] Value apply_unary(std::string_view symbol, const Value& operand);
[[nodiscard]] Value apply_binary(std::string_view symbol, const Value& left, const Value& right);
[[nodiscard]] Value compare(std::string_view symbol, const Value& left, const Value& right);
[[nodiscard]] Value subscript(const Value& container, const Value& index);
[[nodiscard]] Value slice(const Value& container, const Value& start, const Value& stop);
// The value of a key in a dictionary, or `otherwise` if it surely has none.
[[nodiscard]] Value look_up(const Value& dictionary, const Value& key, const Value& otherwise);

}  // namespace assertcat::python
