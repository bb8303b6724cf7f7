// Compound statements, which lines.h gives as separate headers.
#pragma once

#include <llvm/ADT/Sequence.h>

#include "languages/python/syntax/module.h"

namespace assertcat::python {

// The `if`, `try`, `for` or first `case` of the statement that the line is a clause of; else
// itself.
[[nodiscard]] int first_clause(const Module& module, int line);
// The line after a statement and all its clauses.
[[nodiscard]] int end_of_statement(const Module& module, int first);

// The line's kind, with a call that ends the process counted as a `raise`.
[[nodiscard]] LineKind effective_kind(const Module& module, int line);
// True for `return`, `raise`, `break` and `continue`, and for `assert`, which may raise.
[[nodiscard]] bool is_jump(const Module& module, int line);

// The innermost loop whose header or body the line is, within its scope; or kNoLine.
[[nodiscard]] int loop_around(const Module& module, int line);
// True for a `try` with an `except`, and for a `with` that suppresses exceptions.
[[nodiscard]] bool catches(const Module& module, int line);

[[nodiscard]] bool is_generator(const Node& function);
[[nodiscard]] bool is_async(const Node& function);

}  // namespace assertcat::python
