#include "cli/template_check.h"

#include <fmt/core.h>

#include "cli/input.h"
#include "templates/templates.h"

namespace assertcat::cli {

bool check_host_templates(const Context& context, std::span<const std::string> folders) {
  const Tree host = std::move(Input().open(context).front());
  bool sound = true;
  for (const std::string& folder : folders) {
    for (const StrayEntry& stray : find_templates(*host.files, host.absolute(folder)).strays) {
      context.warn(fmt::format("{} is no test command", stray.path));
      sound = false;
    }
  }
  return sound;
}

}  // namespace assertcat::cli
