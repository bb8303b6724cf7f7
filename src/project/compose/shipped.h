// Tells the compose files that the platform runs from those for development or production.
#pragma once

#include <string>

#include "project/compose/model.h"
#include "project/compose/scripts.h"

namespace assertcat::compose {

enum class Purpose {
  kPlatform,
  kUnclear,  // it has the name that the platform needs or lies in its folder, but not both
  kOther,
};

// By its path below `root`, which is the repository's, and by its services. For a file that no
// script is seen to ship.
[[nodiscard]] Purpose purpose_of(const System& system, const std::string& root);

// Forgets each unset variable and missing file that a script may supply.
void drop_what_scripts_supply(const Scripts& scripts, System& system);

// Those that `.env` leaves off and that whoever launches a test may turn on, by any sign of it.
[[nodiscard]] std::set<std::string> possible_profiles(const FileSystem& files,
                                                      const Scripts& scripts, const System& system);

// False if it waits for a profile that `.env` does not turn on, and that is not assumed.
[[nodiscard]] bool is_started(const System& system, const Service& service);

// It is started, and not scaled to nothing, as one is that only builds a base image.
[[nodiscard]] bool has_container(const System& system, const Service& service);

}  // namespace assertcat::compose
