#include "project/checkout/containers.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "project/analyze.h"
#include "project/checkout/planned_facts.h"
#include "project/compose/shipped.h"
#include "trees/dockerfile/base_images.h"

namespace assertcat {
namespace {

using dockerfile::Entry;
using dockerfile::Plan;

ImageConfig config_of(const Plan& plan, const compose::Service* service) {
  ImageConfig config = plan.config;
  if (service != nullptr) {
    const auto known = [](const compose::Value& value) {
      return value.lacks_variable ? std::string{dockerfile::kAnyText} : value.text;
    };
    if (service->entrypoint && !service->entrypoint->lacks_program) {
      config.entrypoint = service->entrypoint->words;
      if (!config.entrypoint.empty()) config.command.clear();
    }
    // The engine takes an empty command for none, whatever the specification says.
    if (service->command && !service->command->words.empty() && !service->command->lacks_program)
      config.command = service->command->words;
    if (service->user) config.user = known(*service->user);
    if (service->working_dir) config.working_directory = known(*service->working_dir);
    for (const std::string_view name : {std::string_view("PATH"), kManifestVariable}) {
      const auto given = service->environment.find(name);
      if (given != service->environment.end() && given->second) {
        config.environment[std::string(name)] = known(*given->second);
      }
    }
  }
  if (!dockerfile::is_known(config.user)) config.user.clear();
  return config;
}

auto fields_of(const ImageConfig& config) {
  return std::tie(config.user, config.environment, config.entrypoint, config.command,
                  config.working_directory);
}

void set_config(const ImageConfig& config, Scope& scope) {
  scope.config = config;
  const auto path = config.environment.find("PATH");
  if (path != config.environment.end()) scope.search_path = path->second;
}

Project analyze_image(const PlannedImage& image, size_t number, const Workers& workers) {
  Scope scope{.files = &image.plan->files,
              .is_whole_system = true,
              .plan = image.plan.get(),
              .working_directory = "/",
              .extent = Extent::kEverything,
              .catalog = std::string(kDefaultCatalog),
              .scan = image.options};
  set_config(config_of(*image.plan, nullptr), scope);
  scope.scan.image = std::to_string(number);
  Project project = analyze(std::move(scope), workers);
  correct_for_unknowns(project);
  return project;
}

class ContainerMaker {
 public:
  ContainerMaker(const PlannedImages& images, const Workers& workers, Checkout& checkout)
      : workers_(workers), checkout_(checkout) {
    for (const PlannedImage& image : images.all) {
      made_.push_back({&checkout.containers.emplace_back(Container{image.build, image.plan})});
    }
    workers.for_each("", images.all.size(), [&](size_t item, unsigned) {
      made_[item].front()->project = analyze_image(images.all[item], item + 1, workers);
    });
    checkout.shipped = images.shipped_as_they_are;
    for (const Container& image : checkout.containers) add_shipped(*image.plan, image.project);
  }

  Container& container_of(size_t index, const compose::Service* service) {
    std::vector<Container*>& alike = made_[index];
    const Container& image = *alike.front();
    const ImageConfig config = config_of(*image.plan, service);
    for (Container* known : alike) {
      // Each entry point that drops `register` is a place to edit.
      if (fields_of(*known->project.scope.config) == fields_of(config) && !known->drops_register) {
        return *known;
      }
    }
    Container& added =
        checkout_.containers.emplace_back(Container{image.build, image.plan, image.project});
    added.project.scope.scan.image = std::to_string(checkout_.containers.size());
    set_config(config, added.project.scope);
    reanalyze_start(workers_, added.project);
    correct_for_unknowns(added.project);
    const auto registers = [](const Project& project) {
      return project.registration && project.registration->is_run;
    };
    if (service != nullptr) {
      added.entrypoint = service->entrypoint;
      added.command = service->command;
    }
    if (registers(image.project) && !registers(added.project)) {
      added.drops_register = true;
      added.project.registration = image.project.registration;
      added.project.manifests = image.project.manifests;
    }
    alike.push_back(&added);
    return added;
  }

 private:
  // Of the languages that are built, an image's audit reads only what its catalog holds.
  void add_shipped(const Plan& plan, const Project& project) {
    for (const WalkEntry& file : project.walk.entries) {
      const dockerfile::Lookup found =
          file.selected() ? plan.files.look_up(file.target) : dockerfile::Lookup{};
      if (found.entry && found.entry->content == Entry::Content::kCheckout) {
        checkout_.shipped.insert(found.entry->data);
      }
    }
  }

  const Workers& workers_;
  Checkout& checkout_;
  // For each image. The first has its own configuration.
  std::vector<std::vector<Container*>> made_;
};

}  // namespace

void add_containers(const PlannedImages& images, const Workers& workers, Checkout& checkout) {
  ContainerMaker maker(images, workers, checkout);
  for (const auto& [system, indexes] : llvm::zip(checkout.compose_files, images.of_services)) {
    ContainerGroup& group = checkout.groups.emplace_back(ContainerGroup{&system});
    for (const compose::Service& service : system.services) {
      if (!has_container(system, service)) continue;
      const auto index = indexes.find(service.name);
      if (index == indexes.end()) {
        group.services[service.name] = nullptr;
        group.has_unknown_images = group.has_unknown_images || service.build || !service.image ||
                                   !dockerfile::is_public_image(service.image->text);
        continue;
      }
      Container& container = maker.container_of(index->second, &service);
      container.services.push_back(service.name);
      group.services[service.name] = &container;
      if (!llvm::is_contained(group.containers, &container)) group.containers.push_back(&container);
    }
  }
  for (const size_t index : images.others) {
    checkout.groups.push_back({.containers = {&maker.container_of(index, nullptr)}});
  }
}

}  // namespace assertcat
