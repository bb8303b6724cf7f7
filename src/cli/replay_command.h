#pragma once

#include "cli/command.h"

namespace assertcat::cli {

std::unique_ptr<Command> make_replay_command();

}  // namespace assertcat::cli
