// The builtins and methods that people make messages with, on arguments that are evaluated.
#pragma once

#include <span>
#include <string_view>

#include "python/values/value.h"

namespace assertcat::python {

// True for those that the evaluator knows by name.
[[nodiscard]] bool is_modelled_builtin(std::string_view name);
[[nodiscard]] bool is_modelled_method(std::string_view name);

// `keywords` is a dictionary.
[[nodiscard]] Value call_builtin(std::string_view name, std::span<const Value> arguments,
                                 const Value& keywords);
[[nodiscard]] Value call_method(const Value& receiver, std::string_view name,
                                std::span<const Value> arguments, const Value& keywords);

}  // namespace assertcat::python
