// As much of Go's typing as tells which method `x.name` is.
#pragma once

#include "languages/go/resolve/names.h"

namespace assertcat::go {

struct Member {
  enum class Form {
    kUnknown,
    kMethod,
    kField,
    kOfInterface,
    kForeign,  // of a type outside the tree, which cannot stand for one inside
  };

  Form form = Form::kUnknown;
  const Declaration* method = nullptr;
  Code signature;  // the declaration of a method, or the type of a field
};

[[nodiscard]] Member member_selected_by(Code selector, Names& names);

}  // namespace assertcat::go
