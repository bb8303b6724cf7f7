// What this machine lets a run on the host do: seed the SDKs, and run timelines side by side.
#pragma once

#include "cli/command.h"
#include "model/catalog.h"
#include "run/plan/settings.h"

namespace assertcat::cli {

// Takes back what cannot be had, and says so. Throws Error if no assertion would be seen.
void isolate_on_host(run::Settings& settings, const Catalog& catalog, const Context& context);

}  // namespace assertcat::cli
