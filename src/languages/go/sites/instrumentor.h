// What antithesis-go-instrumentor makes of a call of the SDK.
#pragma once

#include "languages/go/sites/calls.h"

namespace assertcat::go {

struct InstrumentorView {
  std::optional<std::string> declared;  // the message; nothing if it passes over the call
  bool is_made_up = false;              // and not the value of anything in the code
  std::string_view why_wrong;           // in case that is not the real message
};

// `reference` is where the SDK's function is named, and `line` is that of the call.
[[nodiscard]] InstrumentorView view_of_instrumentor(Code reference, const Use& call, Code message,
                                                    int line, Names& names);

}  // namespace assertcat::go
