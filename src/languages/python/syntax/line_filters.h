// Each is a LineFilter: false where the text alone rules something out.
#pragma once

#include "languages/python/syntax/module.h"

namespace assertcat::python {

// That an attribute of this name is assigned or deleted.
[[nodiscard]] bool may_store_attribute(const Module& module, int line, std::string_view name);
// That too, or that a class's body binds the name.
[[nodiscard]] bool may_give_attribute(const Module& module, int line, std::string_view name);
// That a `def` has this name.
[[nodiscard]] bool may_define_function(const Module& module, int line, std::string_view name);

}  // namespace assertcat::python
