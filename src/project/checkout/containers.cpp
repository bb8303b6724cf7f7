#include "project/checkout/containers.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>

#include "languages/registry.h"
#include "project/analyze.h"
#include "project/checkout/planned_facts.h"
#include "support/text.h"
#include "trees/dockerfile/base_images.h"
#include "walk/excludes.h"

namespace assertcat {
namespace {

using dockerfile::BuildRequest;
using dockerfile::Entry;
using dockerfile::Plan;

// The source of each mount that changes what is judged, by its target. Empty for a tmpfs.
using Mounts = std::map<std::string, std::string>;

ImageConfig config_of(const Plan& plan, const compose::Service* service) {
  ImageConfig config = plan.config;
  if (service != nullptr) {
    const auto known = [](const compose::Value& value) {
      return value.lacks_variable ? std::string{dockerfile::kAnyText} : value.text;
    };
    if (service->entrypoint) {
      config.entrypoint = service->entrypoint->words;
      config.command.clear();
    }
    if (service->command) config.command = service->command->words;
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

class ContainerMaker {
 public:
  ContainerMaker(const Discovery& discovery, const ScanOptions& options, const Workers& workers,
                 Checkout& checkout)
      : discovery_(discovery), options_(options), workers_(workers), checkout_(checkout) {
    options_.build.include_folders.clear();
    options_.build.compile_commands.clear();
  }

  Container& container_of(const BuildRequest& build, const compose::Service* service) {
    const std::shared_ptr<const Plan> plan = discovery_.plans.at(build);
    const Mounts mounts = mounts_of(*plan, service);
    std::vector<Container*>& alike = made_[{build, mounts}];
    if (alike.empty()) alike.push_back(&analyze_image(build, mounted(plan, mounts)));
    const ImageConfig config = config_of(*plan, service);
    for (Container* known : alike) {
      // Each entry point that drops `register` is a place to edit.
      if (fields_of(*known->project.scope.config) == fields_of(config) && !known->drops_register) {
        return *known;
      }
    }
    const Container& image = *alike.front();
    Container& added =
        checkout_.containers.emplace_back(Container{build, image.plan, image.project});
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
  static void set_config(const ImageConfig& config, Scope& scope) {
    scope.config = config;
    const auto path = config.environment.find("PATH");
    if (path != config.environment.end()) scope.search_path = path->second;
  }

  // A named volume starts with what the image has there.
  Mounts mounts_of(const Plan& plan, const compose::Service* service) const {
    Mounts mounts;
    if (service == nullptr) return mounts;
    for (const compose::Mount& mount : service->mounts) {
      const bool is_bind = mount.type == compose::Mount::Type::kBind;
      if (!is_bind && mount.type != compose::Mount::Type::kTmpfs) continue;
      const dockerfile::Lookup target = plan.files.look_up(mount.target);
      const bool is_ours = is_bind && !mount.lacks_variable && mount.is_relative &&
                           resolve(checkout_.listing->files(), mount.source);
      const bool covers = target.entry && !(target.is_folder() && target.entry->children.empty());
      if (is_ours || covers || is_within(target.path, "/opt/antithesis")) {
        mounts[target.path] = is_ours   ? mount.source
                              : is_bind ? std::string{dockerfile::kAnyText}
                                        : "";
      }
    }
    return mounts;
  }

  std::shared_ptr<const Plan> mounted(std::shared_ptr<const Plan> image, const Mounts& mounts) {
    if (mounts.empty()) return image;
    auto plan = std::make_shared<Plan>(*image);
    plan->files.begin(nullptr, 0);
    for (const auto& [target, source] : mounts) {
      Entry entry;
      if (const auto real = resolve(checkout_.listing->files(), source); real && !source.empty()) {
        entry = real->status.type == FileType::kDirectory
                    ? *checkout_.listing->folder(real->path)
                    : Entry{real->status.type, Entry::Content::kCheckout, real->path};
      } else if (!source.empty()) {
        entry = plan->files.new_opaque({plan->last, dockerfile::Reach::kAnything});
      }
      plan->files.put(target, std::move(entry));
      plan->files.update(target, dockerfile::FileTree::Depth::kAllBelow, [&](Entry& below) {
        below.owner = dockerfile::kUnknownOwner;
        if (below.content == Entry::Content::kCheckout) plan->history.copied.insert(below.data);
      });
    }
    return plan;
  }

  // The user's globs name files as they lie in the checkout. Those stay in the image, but unread.
  // Commands are left out by their path there, which is added to `globs`.
  std::shared_ptr<const Plan> without_excluded(std::shared_ptr<const Plan> image,
                                               std::vector<std::string>& globs) const {
    if (globs.empty()) return image;
    const Excludes excludes(globs);
    const size_t top = join_path(checkout_.folder, "").size();
    auto plan = std::make_shared<Plan>(*image);
    for_each_entry(image->files.root(), "/", [&](const std::string& path, const Entry& entry) {
      if (entry.content != Entry::Content::kCheckout || entry.is_folder() ||
          !is_within(entry.data, checkout_.folder)) {
        return;
      }
      std::string_view source = std::string_view(entry.data).substr(top);
      while (!source.empty() && !excludes.match(source)) source = parent_of(source);
      if (source.empty()) return;
      plan->files.put(path, plan->files.new_entry(FileType::kRegular, Entry::Content::kUnknown));
      if (!is_within(path, kDefaultTemplates)) return;
      std::string& glob = globs.emplace_back();
      for (const char c : path)
        glob += contains("*?[]{}\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
    });
    return plan;
  }

  Container& analyze_image(const BuildRequest& build, std::shared_ptr<const Plan> plan) {
    ScanOptions options = options_;
    plan = without_excluded(std::move(plan), options.walk.excludes);
    Scope scope{.files = &plan->files,
                .is_whole_system = true,
                .plan = plan.get(),
                .working_directory = "/",
                .extent = Extent::kEverything,
                .catalog = std::string(kDefaultCatalog),
                .scan = std::move(options)};
    set_config(config_of(*plan, nullptr), scope);
    scope.scan.image = std::to_string(checkout_.containers.size() + 1);
    Project project = analyze(std::move(scope), workers_);
    correct_for_unknowns(project);
    add_shipped(*plan, project);
    return checkout_.containers.emplace_back(Container{build, std::move(plan), std::move(project)});
  }

  // Of the languages that are built, an image's audit reads only what its catalog holds.
  void add_shipped(const Plan& plan, const Project& project) {
    for_each_entry(plan.files.root(), "/", [&](const std::string& path, const Entry& entry) {
      if (entry.content != Entry::Content::kCheckout || entry.is_folder()) return;
      const Language* language = language_by_name(path);
      if (language == nullptr ? language_by_name(entry.data) == nullptr
                              : language->form == Language::Form::kInterpreted) {
        checkout_.shipped.insert(entry.data);
      }
    });
    for (const WalkEntry& file : project.walk.entries) {
      const dockerfile::Lookup found =
          file.selected() ? plan.files.look_up(file.target) : dockerfile::Lookup{};
      if (found.entry && found.entry->content == Entry::Content::kCheckout) {
        checkout_.shipped.insert(found.entry->data);
      }
    }
  }

  const Discovery& discovery_;
  ScanOptions options_;
  const Workers& workers_;
  Checkout& checkout_;
  // The first of each has the image's own configuration.
  std::map<std::pair<BuildRequest, Mounts>, std::vector<Container*>> made_;
};

}  // namespace

void add_containers(const Discovery& discovery, const ScanOptions& options, const Workers& workers,
                    Checkout& checkout) {
  ContainerMaker maker(discovery, options, workers, checkout);
  for (const auto& [system, builds] : llvm::zip(checkout.compose_files, discovery.service_builds)) {
    ContainerGroup& group = checkout.groups.emplace_back(ContainerGroup{&system});
    for (const compose::Service& service : system.services) {
      const auto build = builds.find(service.name);
      if (build == builds.end()) {
        group.services[service.name] = nullptr;
        group.has_unknown_images = group.has_unknown_images || service.build || !service.image ||
                                   !dockerfile::is_public_image(service.image->text);
        continue;
      }
      Container& container = maker.container_of(build->second, &service);
      container.services.push_back(service.name);
      group.services[service.name] = &container;
      if (!llvm::is_contained(group.containers, &container)) group.containers.push_back(&container);
    }
  }
  for (const BuildRequest& build : discovery.other_builds) {
    checkout.groups.push_back({.containers = {&maker.container_of(build, nullptr)}});
  }
}

}  // namespace assertcat
