#include "audit/checkout/places.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "audit/rules/rules.h"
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
  const llvm::StringRef first = finding.paste.empty() ? "" : llvm::StringRef(finding.paste.front());
  const bool runs = first.starts_with("RUN ");
  if (!runs && !first.starts_with("COPY ") && !first.starts_with("ENTRYPOINT ")) return;
  const std::string file = shown_path(checkout, plan.last->dockerfile);
  if (runs && dockerfile::owner_named(plan.config.user) != 0 &&
      dockerfile::is_known(plan.config.user)) {
    finding.help = "Add to the Dockerfile:";
    finding.paste.insert(finding.paste.begin(), "USER root");
    finding.paste.push_back("USER " + plan.config.user);
  }
  finding.paste.insert(finding.paste.begin(),
                       fmt::format("# {}, after line {}", file, plan.last->last_line));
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
  // What a step builds is reported at that step.
  if (location.line > 0 && finding.rule->topic == Topic::kPrograms &&
      finding.rule->suppression == Suppression::kNever) {
    location = {.file = shown_path(checkout, location.file), .line = location.line};
    return true;
  }
  const bool is_about_start =
      finding.rule == &kCommandAsEntrypoint ||
      (finding.rule == &kManifestNotLoaded && container->project.registration &&
       !container->project.registration->fault.empty());
  if (const auto& words = container->entrypoint ? container->entrypoint : container->command;
      is_about_start && words && (container->entrypoint || finding.rule == &kCommandAsEntrypoint)) {
    location = words->location;
    if (finding.rule == &kCommandAsEntrypoint) {
      finding.paste = {fmt::format(R"({}: ["sleep", "infinity"])",
                                   container->entrypoint ? "entrypoint" : "command")};
    }
    say_where_to_paste(finding, plan, checkout);
    return true;
  }
  say_where_to_paste(finding, plan, checkout);
  if (finding.culprit) {
    finding.culprit->image = location.image;
    move(*finding.culprit, FollowLast::kYes, checkout);
  }
  if (finding.rule == &kPlatformVariable) {
    for (const auto& [name, step] : plan.set_variables) {
      if (finding.subjects == std::vector{name} &&
          dockerfile::find_unknown(plan.config.environment.at(name)) != 0) {
        location = location_of(*step, checkout);
        return true;
      }
    }
    return false;
  }
  if (is_about_start && (plan.entry_point_step != nullptr || plan.command_step != nullptr)) {
    location = location_of(
        *(plan.entry_point_step != nullptr ? plan.entry_point_step : plan.command_step), checkout);
    return true;
  }
  const bool is_about_link = finding.rule == &kBrokenEntry || finding.rule == &kDanglingLink ||
                             finding.rule == &kHiddenAssertions ||
                             finding.rule == &kBrokenCommand || finding.rule == &kUnknownPrefix ||
                             finding.rule == &kMisplacedCommand;
  const std::string path =
      move(location, is_about_link ? FollowLast::kNo : FollowLast::kYes, checkout);
  if (!path.empty() && path != kDefaultCatalog && path != "/") {
    finding.message = fmt::format("{}: {}", path, finding.message);
  }
  // One file in two images is no second site.
  return !finding.first || finding.first->location != location;
}

}  // namespace assertcat::audit
