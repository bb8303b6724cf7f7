// A wrapper may choose among assertions by an argument. Declaring one that a call never takes
// would fail every run.
#pragma once

#include "languages/go/sites/values.h"

namespace assertcat::go {

// Whether the wrapper of the chain's first link gets to `call`, which is in it, as far as the `if`
// and `switch` statements around the call, and those before it that jump away, can tell.
[[nodiscard]] Value is_reached(Code call, Chain chain, Names& names);

}  // namespace assertcat::go
