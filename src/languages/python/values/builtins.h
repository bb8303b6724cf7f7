// The builtins and methods that people make messages with, on arguments that are evaluated.
#pragma once

#include <string_view>

#include "languages/python/values/value.h"

namespace assertcat::python {

[[nodiscard]] bool is_modelled_method(std::string_view name);

// `keywords` is a dictionary. The result is unknown for a name that we do not model.
[[nodiscard]] Value call_builtin(std::string_view name, Values arguments, const Value& keywords);
[[nodiscard]] Value call_method(const Value& receiver, std::string_view name, Values arguments,
                                const Value& keywords);

}  // namespace assertcat::python
