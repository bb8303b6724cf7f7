// The user's Docker client and Compose. Everything throws Error.
#pragma once

#include <string>
#include <vector>

#include "run/backends/compose/docker.h"
#include "run/plan/settings.h"

namespace assertcat::run::compose {

class Tools {
 public:
  // Finds the engine that the client would use, and checks that it answers.
  explicit Tools(Environment environment);

  [[nodiscard]] const Docker& docker() const { return docker_; }
  [[nodiscard]] const Environment& environment() const { return environment_; }
  // Gives its standard output. `action` follows "cannot".
  std::string compose(const std::vector<std::string>& arguments,  // NOLINT(*-nodiscard)
                      std::string_view action) const;

 private:
  Environment environment_;
  Docker docker_;
  std::vector<std::string> compose_;
};

// A file with no name, that other programs and this one can open as path_of() it.
[[nodiscard]] Descriptor unnamed_file(const Environment& environment);
[[nodiscard]] std::string path_of(const Descriptor& file);

}  // namespace assertcat::run::compose
