// Reads compilation databases, and finds their files in the scanned tree.
#pragma once

#include <string>
#include <vector>

#include "languages/cpp/cpp.h"
#include "languages/cpp/files/files.h"
#include "languages/cpp/flags/flags.h"

namespace assertcat::cpp {

struct Command {
  const File* file = nullptr;
  std::string spelling;  // of the file, as the compiler is given it
  Flags flags;

  [[nodiscard]] ReadAs language() const { return flags.dialect.language(); }
};

// The C++ and C commands of the database that the user gave, or else of those that the walk found.
// Throws Error if the given one cannot be used.
[[nodiscard]] std::vector<Command> read_commands(const Sources& sources, Files& files,
                                                 std::vector<std::string>& notes);

}  // namespace assertcat::cpp
