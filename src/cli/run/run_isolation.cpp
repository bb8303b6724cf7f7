#include "cli/run/run_isolation.h"

#include <filesystem>

#include <fmt/core.h>

#include "run/backends/host/library_mount.h"
#include "run/backends/host/namespaces.h"
#include "run/backends/host/network.h"
#include "run/process/write_guard.h"
#include "run/voidstar/voidstar.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

void choose_voidstar(run::Settings& settings, const Catalog& catalog, const Context& context) {
  const std::optional<std::string> why = run::why_not(run::hide_voidstar);
  if (!why) return;
  if (std::exchange(settings.voidstar, run::Voidstar::kAsItIs) == run::Voidstar::kOurs) {
    context.note("the seed does not reach the SDKs' random numbers here: " + *why);
  }
  if (!std::filesystem::exists(run::kVoidstarPath)) return;
  // Every SDK prefers it to its local log, and an image's stub of it drops all records.
  const std::string text = fmt::format(
      "the SDKs log to {} where it exists, so without a mount namespace a run sees none of their "
      "assertions; move it to a folder in LD_LIBRARY_PATH",
      run::kVoidstarPath);
  if (!catalog.sites.empty()) throw Error(text);
  context.warn(text);
}

void run_side_by_side_as_asked(run::Settings& settings, const Context& context) {
  if (settings.faults.contains(run::FaultType::kNetwork)) return;
  if (const auto why = run::why_not([] { const run::PrivateNetwork network; })) {
    context.warn("timelines run one at a time, as each would need a network of its own: " + *why);
    settings.jobs = 1;
    return;
  }
  settings.has_own_network = true;
  context.note("each timeline has a network of its own; with -j 1 they reach this machine's");
}

// Unasked, nothing may change for a timeline: it has its own network anyway, and shares no file.
void run_side_by_side_if_isolated(run::Settings& settings) {
  settings.guards_files = settings.faults.contains(run::FaultType::kNetwork) && !run::why_not([] {
                            const run::PrivateNetwork network;
                            run::try_write_guard();
                          });
  if (!settings.guards_files) settings.jobs = 1;
}

}  // namespace

void isolate_on_host(run::Settings& settings, const Catalog& catalog, const Context& context) {
  choose_voidstar(settings, catalog, context);
  if (settings.jobs == 1) return;
  context.options.jobs > 0 ? run_side_by_side_as_asked(settings, context)
                           : run_side_by_side_if_isolated(settings);
}

}  // namespace assertcat::cli
