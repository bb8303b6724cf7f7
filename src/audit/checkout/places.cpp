#include "audit/checkout/places.h"

#include <fmt/core.h>

#include "support/text.h"
#include "trees/dockerfile/mode.h"

namespace assertcat::audit {
namespace {

using dockerfile::Entry;
using dockerfile::Lookup;
using dockerfile::Plan;
using dockerfile::Step;

Location location_of(const Step& step, const Checkout& checkout) {
  return {.file = shown_path(checkout, step.dockerfile), .line = step.line};
}

// The step to look at for an entry, or for its absence.
const Step& step_behind(const Plan& plan, const Lookup& found) {
  if (found.entry && found.entry->made_by != nullptr) return *found.entry->made_by;
  return found.entry && found.entry->placed_by != nullptr ? *found.entry->placed_by : *plan.from;
}

// Gives the path in the image, if the place no longer tells it.
std::string move(Location& location, FollowLast follow, const Checkout& checkout) {
  const Container* container = checkout.container_named(location.image);
  if (container == nullptr) return "";
  const Plan& plan = *container->plan;
  std::string path = join_path(kDefaultCatalog, location.file);
  Lookup found = plan.files.look_up(path, follow);
  if (!found.entry) found = plan.files.look_up(path, FollowLast::kNo);
  if (found.entry && found.entry->content == Entry::Content::kCheckout && !found.is_folder()) {
    location.image.clear();
    location.file = shown_path(checkout, found.entry->data);
    // A fault in its name may be the Dockerfile's.
    return file_name_of(location.file) == file_name_of(path) || location.line > 0 ? "" : path;
  }
  location = location_of(step_behind(plan, found), checkout);
  return path;
}

void say_where_to_paste(Finding& finding, const Plan& plan, const Checkout& checkout) {
  if (finding.paste.empty() || finding.paste_into == PasteInto::kPlaceInHelp) return;
  const std::string file = shown_path(checkout, plan.last->dockerfile);
  if (finding.paste_into == PasteInto::kDockerfileAsRoot &&
      dockerfile::owner_named(plan.config.user) != 0 && dockerfile::is_known(plan.config.user)) {
    finding.help = "Add to the Dockerfile:";
    finding.paste.insert(finding.paste.begin(), "USER root");
    finding.paste.push_back("USER " + plan.config.user);
  }
  finding.paste.insert(finding.paste.begin(),
                       fmt::format("# {}, after line {}", file, plan.last->last_line));
}

// False if no step surely sets it.
bool move_to_variable(Finding& finding, const Plan& plan, const Checkout& checkout) {
  const auto set = plan.set_variables.find(finding.subjects.front());
  if (set == plan.set_variables.end() ||
      dockerfile::find_unknown(plan.config.environment.at(set->first)) == 0) {
    return false;
  }
  finding.place.location = location_of(*set->second, checkout);
  return true;
}

}  // namespace

std::string shown_path(const Checkout& checkout, const std::string& path) {
  const std::string folder = join_path(checkout.folder, "");
  return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

bool move_to_checkout(Finding& finding, const Checkout& checkout) {
  Location& location = finding.place.location;
  const Container* container = checkout.container_named(location.image);
  if (finding.first) move(finding.first->location, FollowLast::kYes, checkout);
  if (container == nullptr) return true;
  const Plan& plan = *container->plan;
  if (finding.about == About::kProgram && location.line > 0) {
    location = {.file = shown_path(checkout, location.file), .line = location.line};
    return true;
  }
  if (const auto& words = container->entrypoint ? container->entrypoint : container->command;
      words && (finding.about == About::kStart ||
                (finding.about == About::kEntryPoint && container->entrypoint))) {
    location = words->location;
    if (finding.about == About::kStart) {
      finding.paste = {fmt::format(R"({}: ["sleep", "infinity"])",
                                   container->entrypoint ? "entrypoint" : "command")};
    } else {
      say_where_to_paste(finding, plan, checkout);
    }
    return true;
  }
  say_where_to_paste(finding, plan, checkout);
  if (finding.culprit) {
    finding.culprit->image = location.image;
    move(*finding.culprit, FollowLast::kYes, checkout);
  }
  if (finding.about == About::kVariable) return move_to_variable(finding, plan, checkout);
  const Step* start = plan.entry_point_step != nullptr ? plan.entry_point_step : plan.command_step;
  if ((finding.about == About::kStart || finding.about == About::kEntryPoint) && start != nullptr) {
    location = location_of(*start, checkout);
    return true;
  }
  const std::string path =
      move(location, finding.about == About::kLink ? FollowLast::kNo : FollowLast::kYes, checkout);
  if (!path.empty() && path != kDefaultCatalog && path != "/") {
    finding.message = fmt::format("{}: {}", path, finding.message);
  }
  // One file in two images is no second site.
  return !finding.first || finding.first->location != location;
}

}  // namespace assertcat::audit
