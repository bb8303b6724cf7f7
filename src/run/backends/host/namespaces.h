#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::run {

// Moves this process, which has one thread, into a new namespace such as CLONE_NEWNET. Without
// privileges, it moves into a user namespace too. Throws Error.
void enter_namespace(int type, std::string_view name);

// Makes the attempt in a child process. Gives the reason if it does not work here.
[[nodiscard]] std::optional<std::string> why_not(llvm::function_ref<void()> attempt);

}  // namespace assertcat::run
