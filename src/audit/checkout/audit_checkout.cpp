#include "audit/checkout/audit_checkout.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/audit.h"
#include "audit/checkout/places.h"
#include "audit/checkout/uncertainty.h"
#include "audit/rules/rules.h"
#include "languages/registry.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

// The sites of some files of the checkout. Its folder is no catalog, so its links do not matter.
Project part_of(const Checkout& checkout, llvm::function_ref<bool(const std::string&)> has_file) {
  const Project& all = checkout.sources;
  Project part{.scope = all.scope, .walk = {all.walk.catalog}, .has_other_programs = true};
  const auto copy = [&](const auto& from, auto& to) {
    std::ranges::copy_if(from, std::back_inserter(to), [&](const auto& item) {
      const std::string path = join_path(checkout.folder, item.location.file);
      return !checkout.shipped.contains(path) && has_file(path);
    });
  };
  copy(all.catalog.sites, part.catalog.sites);
  copy(all.catalog.unresolved, part.catalog.unresolved);
  copy(all.catalog.observations, part.catalog.observations);
  // Outside its catalog, an image's audit searches only scripts.
  for (const Observation& seen : all.catalog.observations) {
    const std::string path = join_path(checkout.folder, seen.location.file);
    if (seen.type == Observation::Type::kNotRead && checkout.shipped.contains(path) &&
        has_file(path)) {
      part.catalog.observations.push_back(seen);
    }
  }
  return part;
}

// A source that a stage has, and may compile into the group's programs.
bool is_built_by(const ContainerGroup& group, const std::string& path) {
  const Language* language = language_by_name(path);
  return language != nullptr && language->form == Language::Form::kBuilt &&
         llvm::any_of(group.containers, [&](const Container* container) {
           return container->plan->history.copied.contains(path);
         });
}

class Auditor {
 public:
  Auditor(const Rules& rules, const Checkout& checkout) : checkout_(checkout) {
    for (const Rule* rule : rules) {
      (rule->topic == Topic::kBaseline ? baseline_rules_ : rules_).push_back(rule);
    }
  }

  Findings run(const Facts& whole) && {
    findings_ = check_rules(baseline_rules_, whole);
    for (const ContainerGroup& group : checkout_.groups) {
      if (!group.assumes_profiles()) check_group(group);
    }
    check_the_rest();
    for (const ContainerGroup& group : checkout_.groups) {
      if (group.assumes_profiles()) check_with_profiles(group);
    }
    for (auto& [place, uncertain] : uncertain_) add_note(place, uncertain);
    merge_fixes();
    return std::move(findings_);
  }

 private:
  void check_group(const ContainerGroup& group) {
    Facts facts{.checkout = &checkout_};
    Project built = part_of(checkout_, std::bind_front(is_built_by, std::cref(group)));
    for (const Container* container : group.containers) {
      facts.projects.push_back(container->project);
      if (!container->project.manifests.empty()) {
        built.manifests = {{.declarations = declarations_of(built.catalog.sites)}};
      }
    }
    facts.projects.push_back(std::move(built));
    for (Finding& finding : check_rules(rules_, facts)) {
      const Container* container = checkout_.container_named(finding.place.location.image);
      const std::optional<Uncertainty> uncertainty =
          container != nullptr ? uncertainty_about(finding, *container, group, checkout_)
                               : std::nullopt;
      if ((uncertainty && uncertainty->step == nullptr) || !move_to_checkout(finding, checkout_))
        continue;
      if (uncertainty) {
        const Location place{.file = shown_path(checkout_, uncertainty->step->dockerfile),
                             .line = uncertainty->step->line};
        uncertain_[place].push_back(std::move(finding));
      } else {
        findings_.push_back(std::move(finding));
      }
    }
  }

  // The compose files, and what no image has.
  void check_the_rest() {
    Project rest = part_of(checkout_, [&](const std::string& path) {
      return llvm::none_of(checkout_.groups, [&](const ContainerGroup& group) {
        return !group.assumes_profiles() && is_built_by(group, path);
      });
    });
    rest.templates = checkout_.sources.templates;
    rest.commands = checkout_.sources.commands;
    rest.outside = checkout_.sources.outside;
    Facts facts{.compose_files = checkout_.compose_files, .checkout = &checkout_};
    std::erase_if(facts.compose_files, [&](const compose::System& system) {
      return !checkout_.is_asked_for(system.path) || !system.assumed_profiles.empty();
    });
    facts.projects.push_back(std::move(rest));
    std::ranges::move(check_rules(rules_, facts), std::back_inserter(findings_));
  }

  // Whether they are turned on is not known, so what only they bring is a note.
  void check_with_profiles(const ContainerGroup& group) {
    const compose::System& system = *group.compose_file;
    Findings sure = std::exchange(findings_, {});
    check_group(group);
    if (checkout_.is_asked_for(system.path)) {
      const Facts facts{.compose_files = {system}, .checkout = &checkout_};
      std::ranges::move(check_rules(rules_, facts), std::back_inserter(findings_));
    }
    // More services may change a finding's count of uses, or its first place.
    std::set<std::pair<const Rule*, Location>> places;
    std::set<std::tuple<const Rule*, std::string, std::vector<std::string>>> subjects;
    for (const Finding& finding : sure) {
      places.emplace(finding.rule, finding.place.location);
      if (!finding.subjects.empty())
        subjects.emplace(finding.rule, finding.place.location.file, finding.subjects);
    }
    for (Finding& finding : std::exchange(findings_, std::move(sure))) {
      if (places.contains({finding.rule, finding.place.location}) ||
          subjects.contains({finding.rule, finding.place.location.file, finding.subjects}))
        continue;
      finding.message = fmt::format("if the test is launched with a profile ({}): {}",
                                    llvm::join(system.assumed_profiles, ", "), finding.message);
      finding.severity = Severity::kNote;
      findings_.push_back(std::move(finding));
    }
  }

  void add_note(const Location& step, const Findings& uncertain) {
    if (!llvm::is_contained(rules_, &kUnfollowedStep)) return;
    std::set<std::pair<const Rule*, Location>> distinct;
    std::vector<std::string> subjects;
    for (const Finding& each : uncertain) {
      if (!distinct.emplace(each.rule, each.place.location).second) continue;
      if (each.subjects.empty()) subjects.emplace_back(each.rule->id);
      for (const std::string& subject : each.subjects)
        subjects.push_back(fmt::format("{} for {}", each.rule->id, subject));
    }
    const Finding& first = uncertain.front();
    findings_.push_back(
        {.place = {step},
         .message = fmt::format(
             "what this step leaves in the image is not known; otherwise there would be {} in {}: "
             "{}{}",
             first.rule->id, first.place.location.file, first.message,
             distinct.size() > 1 ? fmt::format(" (and {} more)", distinct.size() - 1) : ""),
         .help = "Build the image, and check it with `assertcat audit --image`.",
         .severity = kUnfollowedStep.severity,
         .rule = &kUnfollowedStep,
         .subjects = std::move(subjects)});
  }

  // A file that several images lack or break is one finding, with the lines for each Dockerfile.
  void merge_fixes() {
    std::map<std::tuple<const Rule*, Location, std::string>, Finding*> firsts;
    for (Finding& finding : findings_) {
      const auto [known, is_new] =
          firsts.try_emplace({finding.rule, finding.place.location, finding.message}, &finding);
      if (is_new) continue;
      std::vector<std::string>& paste = known->second->paste;
      if (std::ranges::search(paste, finding.paste).empty())
        llvm::append_range(paste, finding.paste);
      finding.rule = nullptr;
    }
    std::erase_if(findings_, [](const Finding& finding) { return finding.rule == nullptr; });
  }

  const Checkout& checkout_;
  Rules rules_, baseline_rules_;
  Findings findings_;
  std::map<Location, Findings> uncertain_;  // by the step that may have mended them
};

}  // namespace

Findings audit_checkout(const Rules& rules, const Checkout& checkout, const Facts& whole,
                        const Workers& workers) {
  return complete_findings(Auditor(rules, checkout).run(whole), rules, whole, workers);
}

}  // namespace assertcat::audit
