#include "cli/run/run_faults.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "run/backends/host/network.h"
#include "support/error.h"
#include "support/text.h"

namespace assertcat::cli {
namespace {

using run::FaultType;
using run::kFaultNames;
using run::Service;

std::set<FaultType> parse_faults(const std::vector<std::string>& texts) {
  const std::string list = llvm::join(texts, ",");
  if (list == "none") return {};
  std::set<FaultType> faults;
  for (const llvm::StringRef word : llvm::split(list, ',')) {
    const auto* found = std::ranges::find(kFaultNames, std::string_view(word.trim()));
    if (found == kFaultNames.end()) {
      throw Error(
          fmt::format("--faults takes some of kill,pause,network,throttle, or none alone, not {}",
                      in_quotes(list)));
    }
    faults.insert(static_cast<FaultType>(found - kFaultNames.begin()));
  }
  return faults;
}

run::Lengths parse_fault_length(const std::string& text) {
  const auto [least, most] = llvm::StringRef(text).split("..");
  run::Lengths lengths;
  if (least.getAsDouble(lengths.least) ||
      (contains(text, "..") ? most : least).getAsDouble(lengths.most) ||
      !(lengths.least >= 0.001 && lengths.least <= lengths.most && std::isfinite(lengths.most))) {
    throw Error(fmt::format(
        "--fault-length takes MIN..MAX in seconds, from 0.001 up, such as 0.5..3, not {}",
        in_quotes(text)));
  }
  return lengths;
}

void exclude_from_faults(std::vector<Service>& services, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    bool is_known = false;
    for (Service& service : services) {
      if (service.name != name && !service.other_names.contains(name)) continue;
      service.spared_from = run::kAllFaults;
      is_known = true;
    }
    if (is_known) continue;
    throw Error(fmt::format("--exclude-from-faults: no service is named {}", in_quotes(name)));
  }
}

// By default a run has every fault that can work. One that was asked for by name must work.
std::set<FaultType> fault_types_for(const RunOptions& options, const Context& context) {
  const bool were_named = !options.faults.empty();
  if (options.settings.has_containers) {
    return were_named ? parse_faults(options.faults) : run::kAllFaults;
  }
  std::set<FaultType> faults =
      were_named ? parse_faults(options.faults)
                 : std::set{FaultType::kKill, FaultType::kPause, FaultType::kNetwork};
  if (faults.erase(FaultType::kThrottle) > 0) context.warn("no throttling: it needs --compose");
  if (options.services.empty()) {
    if (were_named && !faults.empty()) context.warn("no faults: they strike a --service");
    return {};
  }
  if (!faults.contains(FaultType::kNetwork)) return faults;
  if (options.ports.empty()) {
    if (were_named) context.warn("no network faults: they cut a port that --port names");
  } else if (const std::optional<std::string> why = run::why_no_private_network(); !why) {
    return faults;
  } else if (were_named) {
    throw Error(fmt::format(
        "network faults are not allowed here: {}. They are never made on the host's network; give "
        "--faults kill,pause to run without them",
        *why));
  } else {
    context.warn(fmt::format("network faults are not allowed here, so there are none: {}", *why));
  }
  faults.erase(FaultType::kNetwork);
  return faults;
}

}  // namespace

void choose_faults(RunOptions& options, const Context& context) {
  run::Settings& settings = options.settings;
  settings.faults = fault_types_for(options, context);
  if (!options.fault_length.empty())
    settings.fault_length = parse_fault_length(options.fault_length);
  exclude_from_faults(settings.services, options.excluded_from_faults);
  for (Service& service : settings.services) {
    if (service.holds_commands && !options.kills_command_containers) {
      service.spared_from.insert(FaultType::kKill);
    }
  }
}

}  // namespace assertcat::cli
