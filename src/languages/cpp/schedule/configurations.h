// Makes each distinct set of flags ready for Clang, once. For one thread.
#pragma once

#include <map>
#include <memory>

#include "languages/cpp/clang/unit.h"

namespace assertcat::cpp {

class Configurations {
 public:
  // `own` is what the user's options say, which is laid over every command.
  Configurations(const Project& project, Flags own, bool has_own_standard)
      : project_(project), own_(std::move(own)), has_own_standard_(has_own_standard) {}

  // Lives as long as this object. With no command, the flags are the user's alone.
  [[nodiscard]] const Configuration& of(const Command* command, ReadAs language,
                                        std::span<const MacroFlag> switches);
  [[nodiscard]] const Flags& own() const { return own_; }

 private:
  const Project& project_;
  Flags own_;
  bool has_own_standard_;
  std::map<std::pair<Flags, bool>, Configuration> configurations_;
  std::map<DialectFlags, std::shared_ptr<const Dialect>> dialects_;
};

}  // namespace assertcat::cpp
