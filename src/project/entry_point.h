#pragma once

#include <string>
#include <vector>

#include "model/image_config.h"

namespace assertcat {

// The program that a container is started for, and its arguments: what is left of the entry point
// and the command after shells, interpreters, init programs and `register`. Empty if nothing is.
[[nodiscard]] std::vector<std::string> main_program_of(const ImageConfig& config);

// The exact arguments with which a container starts that program or `register`, less an init
// program. Empty where a shell would do more than split words.
[[nodiscard]] std::vector<std::string> exact_arguments_of(const ImageConfig& config);

// Each command line that a container is certain to start with its own environment: the first, the
// one that an init program starts, and the one after `register`. None is empty.
[[nodiscard]] std::vector<std::vector<std::string>> started_commands_of(const ImageConfig& config);

}  // namespace assertcat
