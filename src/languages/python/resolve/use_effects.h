// What one use does with an object. This is a list of what is allowed: all else is an escape.
#pragma once

#include "languages/python/resolve/flow.h"

namespace assertcat::python {

struct UseEffect {
  // The comments say what `node` is.
  enum class Type {
    kHarmless,
    kEscapes,
    kBecomes,     // the expression or binding that holds it next, as `subject` if that is given
    kIsAssigned,  // the kAssign or kWalrus
    kIsReturned,
    kIsPassed,      // the call
    kIsCalled,      // the call
    kIsLookedInto,  // the kAttribute, or the call of getattr
    kIsReflected,   // what may set any of its attributes
  };

  Type type;
  const Node* node = nullptr;
  std::optional<Subject> subject;
};

[[nodiscard]] UseEffect effect_of_use(Classes& classes, const Node& value, Subject subject);

// A decorator of the function that might change its arguments or call it; null if none might.
[[nodiscard]] const Node* opaque_decorator(Classes& classes, const Node& function);
[[nodiscard]] inline bool has_opaque_decorator(Classes& classes, const Node& function) {
  return opaque_decorator(classes, function) != nullptr;
}

}  // namespace assertcat::python
