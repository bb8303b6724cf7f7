// The top-level networks, volumes, configs and secrets, which services refer to by name.
#pragma once

#include "project/compose/fields.h"

namespace assertcat::compose {

// Lays those of one document over what the system has so far.
void merge_resources(const Fields& fields, const yaml::Node& document, System& system);

// Null if the mount names none, or one that is not declared.
[[nodiscard]] const Resource* resource_of(const System& system, const Mount& mount);

// Gives a config or a secret its file. A volume that binds a folder becomes a bind mount.
void attach_resource(const System& system, Mount& mount);

}  // namespace assertcat::compose
