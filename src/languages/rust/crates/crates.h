// Makes a crate of each target that matters, and tells which of them end up in a program.
#pragma once

#include <vector>

#include "languages/rust/crates/program.h"

namespace assertcat::rust {

// Hands their calls to `expand`. A file that no `mod` has led to by then is a crate of its own.
void collect_crates(Program& program, Packages& packages,
                    llvm::function_ref<void(std::vector<Call>)> expand);

// The names of the crates whose mention, in code that was not walked, could change whether one of
// `asserting` is linked.
[[nodiscard]] std::vector<StringRef> unsettled_links(const Program& program,
                                                     const std::vector<const Crate*>& asserting);

// Sets each crate's `left_out`. Expansions may name crates too, so this comes after them.
void link_crates(Program& program);

}  // namespace assertcat::rust
