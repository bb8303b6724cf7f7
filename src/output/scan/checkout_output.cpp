#include "output/scan/checkout_output.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/checkout/places.h"
#include "project/checkout/summary.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat {
namespace {

using audit::shown_path;

constexpr size_t kStepsShown = 3;

std::string describe(const AssertionCounts& counts) {
  return fmt::format("{} in the catalog, {} outside it, and {}",
                     counted(counts.cataloged, "assertion"), counts.outside,
                     counted(counts.commands, "test command"));
}

std::string context_of(const CheckoutSummary::Image& image, const Checkout& checkout) {
  return image.build.context == checkout.folder ? "." : shown_path(checkout, image.build.context);
}

void add_image(const CheckoutSummary::Image& image, const Checkout& checkout, Fold fold,
               std::vector<std::string>& lines) {
  std::string about = "context " + context_of(image, checkout);
  if (!image.build.target.empty()) about += "; target " + image.build.target;
  if (!image.services.empty()) about += "; for " + llvm::join(image.services, ", ");
  lines.push_back(
      fmt::format("Image of {} ({})", shown_path(checkout, image.build.dockerfile), about));
  lines.push_back("  " + describe(image.counts));
  for (const auto& [index, each] : llvm::enumerate(image.unfollowed)) {
    if (index == kStepsShown && fold == Fold::kRepeats) {
      lines.push_back(
          fmt::format("  not followed: {} more; -v names them", image.unfollowed.size() - index));
      break;
    }
    lines.push_back(fmt::format("  not followed: {}:{}: {}",
                                shown_path(checkout, each.step->dockerfile), each.step->line,
                                each.cause));
  }
}

void add_compose_file(const CheckoutSummary::ComposeFile& file, const Checkout& checkout,
                      std::vector<std::string>& lines) {
  const compose::System& system = *file.group->compose_file;
  lines.push_back(fmt::format("Compose file {}: {}", shown_path(checkout, system.path),
                              system.services.empty() && !system.faults.empty()
                                  ? "not read"
                                  : counted(file.group->services.size(), "service")));
  std::vector<std::string> unseen;
  for (const auto& [name, container] : file.group->services) {
    if (container == nullptr) unseen.push_back(name);
  }
  const auto add = [&](const char* start, const std::vector<std::string>& names) {
    if (!names.empty()) lines.push_back(start + llvm::join(names, ", "));
  };
  add("  no Dockerfile is known for ", unseen);
  add("  judged in case a profile is turned on: ", file.with_profile);
  add("  not started, so not judged: ", file.not_started);
}

void add_left_alone(const Checkout& checkout, Fold fold, std::vector<std::string>& lines) {
  if (checkout.left_alone.empty()) return;
  lines.push_back(fmt::format("Left alone {} taken to be for another use{}",
                              counted(checkout.left_alone.size(), "Dockerfile or compose file",
                                      "Dockerfiles or compose files"),
                              fold == Fold::kRepeats ? "; -v has the list" : ""));
  if (fold == Fold::kRepeats) return;
  for (const std::string& path : checkout.left_alone)
    lines.push_back("  " + shown_path(checkout, path));
}

void write_counts(JsonWriter& json, const AssertionCounts& counts) {
  json.attribute("cataloged", counts.cataloged);
  json.attribute("uncataloged", counts.outside);
  json.attribute("commands", counts.commands);
}

void write_image(JsonWriter& json, const CheckoutSummary::Image& image, const Checkout& checkout) {
  write_text(json, "dockerfile", shown_path(checkout, image.build.dockerfile));
  write_text(json, "context", context_of(image, checkout));
  if (!image.build.target.empty()) write_text(json, "target", image.build.target);
  json.attributeArray("services", [&] {
    for (const std::string& name : image.services) json.value(valid_utf8(name));
  });
  write_counts(json, image.counts);
  json.attributeArray("unfollowed", [&] {
    for (const dockerfile::Unfollowed& each : image.unfollowed) {
      json.object([&] {
        write_text(json, "file", shown_path(checkout, each.step->dockerfile));
        json.attribute("line", each.step->line);
        write_text(json, "cause", each.cause);
      });
    }
  });
}

void write_compose_file(JsonWriter& json, const CheckoutSummary::ComposeFile& file,
                        const Checkout& checkout) {
  const ContainerGroup& group = *file.group;
  write_text(json, "file", shown_path(checkout, group.compose_file->path));
  json.attributeArray("services", [&] {
    for (const auto& service : group.services) {
      json.object([&] {
        write_text(json, "name", service.first);
        if (service.second == nullptr) return;
        write_text(json, "dockerfile", shown_path(checkout, service.second->build.dockerfile));
      });
    }
  });
  const auto write_names = [&](const char* key, const std::vector<std::string>& names) {
    if (names.empty()) return;
    json.attributeArray(key, [&] {
      for (const std::string& name : names) json.value(valid_utf8(name));
    });
  };
  write_names("with_profile", file.with_profile);
  write_names("not_started", file.not_started);
}

}  // namespace

std::string describe_checkout(const Checkout& checkout, Fold fold) {
  const CheckoutSummary summary = summarize_checkout(checkout);
  std::vector<std::string> lines;
  for (const CheckoutSummary::Image& image : summary.images)
    add_image(image, checkout, fold, lines);
  size_t not_started = 0;
  for (const CheckoutSummary::ComposeFile& file : summary.compose_files) {
    add_compose_file(file, checkout, lines);
    not_started += file.not_started.size();
  }
  for (const TestTemplate& folder : checkout.sources.templates.templates) {
    lines.push_back(fmt::format("Template {}, which no Dockerfile copies: {}",
                                shown_path(checkout, folder.path),
                                counted(folder.commands.size(), "test command")));
  }
  add_left_alone(checkout, fold, lines);
  if (checkout.ignored_files > 0) {
    lines.push_back(fmt::format("Skipped {} that Git ignores and no Dockerfile copies",
                                counted(checkout.ignored_files, "file")));
  }
  std::string text;
  for (const std::string& line : lines) text += printable(line) + '\n';
  text += fmt::format("Checked {} with {}", counted(summary.images.size(), "image"),
                      describe(summary.counts));
  if (summary.other_assertions > 0) {
    text += fmt::format("; {} in other sources", counted(summary.other_assertions, "assertion"));
  }
  if (summary.files_not_read > 0) {
    text += fmt::format(" ({} not read)", counted(summary.files_not_read, "file"));
  }
  if (not_started > 0) text += fmt::format(" ({} not judged)", counted(not_started, "service"));
  return text;
}

void write_checkout(JsonWriter& json, const Checkout& checkout) {
  const CheckoutSummary summary = summarize_checkout(checkout);
  json.attributeObject("summary", [&] {
    json.attributeArray("images", [&] {
      for (const auto& image : summary.images)
        json.object([&] { write_image(json, image, checkout); });
    });
    json.attributeArray("compose_files", [&] {
      for (const auto& file : summary.compose_files)
        json.object([&] { write_compose_file(json, file, checkout); });
    });
    json.attributeArray("templates", [&] {
      for (const TestTemplate& folder : checkout.sources.templates.templates) {
        json.value(valid_utf8(shown_path(checkout, folder.path)));
      }
    });
    json.attributeArray("left_alone", [&] {
      for (const std::string& path : checkout.left_alone)
        json.value(valid_utf8(shown_path(checkout, path)));
    });
    write_counts(json, summary.counts);
    json.attribute("other_assertions", summary.other_assertions);
    json.attribute("not_read", summary.files_not_read);
    json.attribute("ignored_files", checkout.ignored_files);
  });
}

}  // namespace assertcat
