// The part of a compiler's command line that can change which assertions a file has.
#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

namespace assertcat::cpp {

enum class ReadAs { kCpp, kC };

// What decides the keywords and the predefined macros.
struct DialectFlags {
  std::string standard = "c++20";
  std::vector<std::string> processor;  // as Clang's driver takes them: "-march=haswell"
  std::vector<std::string> options;    // likewise: "-fopenmp"

  [[nodiscard]] ReadAs language() const;
  // A standard of the other language gives way to this one's default.
  void set_language(ReadAs wanted);

  auto operator<=>(const DialectFlags&) const = default;
};

struct MacroFlag {
  std::string text;  // "NAME" or "NAME=VALUE"
  bool defines = true;

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] std::string_view value() const;
  [[nodiscard]] std::string directive() const;

  auto operator<=>(const MacroFlag&) const = default;
};

// Folders are absolute in the scanned tree.
struct Flags {
  DialectFlags dialect;
  std::vector<MacroFlag> macros;  // a later one wins
  std::vector<std::string> quote_folders;
  std::vector<std::string> folders;
  std::vector<std::string> system_folders;
  std::vector<std::string> forced_includes;
  bool rewrites_file_names = false;  // __FILE__ is not the path in the command
  bool incomplete = false;           // a response file is missing

  auto operator<=>(const Flags&) const = default;
};

// `words` may start with launchers and hold another compiler's options. `locate` turns a path in
// the command into one in the tree.
[[nodiscard]] Flags parse_flags(std::span<const std::string> words, ReadAs language,
                                llvm::function_ref<std::string(std::string_view)> locate);

// Whether the command compiles `file` as C++, whatever its ending.
[[nodiscard]] bool forces_cpp(std::span<const std::string> words, std::string_view file);

[[nodiscard]] std::optional<ReadAs> language_of_standard(std::string_view name);

}  // namespace assertcat::cpp
