#pragma once

#include "project/compose/fields.h"

namespace assertcat::compose {

// Lays a definition over what the service has so far, as both `extends` and an override file do.
// A build that names no context is left with an empty one.
void merge_service(const Fields& fields, const yaml::Node& definition, Service& service);

}  // namespace assertcat::compose
