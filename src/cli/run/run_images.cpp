#include "cli/run/run_images.h"

#include <csignal>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "model/sdk.h"
#include "run/backends/compose/compose_backend.h"
#include "run/backends/compose/mounted_files.h"
#include "run/backends/compose/session.h"
#include "run/plan/container_command.h"
#include "run/process/interrupts.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

using run::compose::Container;
using run::compose::MountedFiles;
using run::compose::Session;

constexpr std::array<std::string_view, 2> kPlatformFolders = {kDefaultCatalog, kDefaultTemplates};

bool mounts_platform_folder(const Container& container) {
  return llvm::any_of(container.binds, [](const run::compose::Mount& bind) {
    const std::string_view folder = parent_of(kDefaultCatalog);
    return is_within(bind.target, folder) || is_within(folder, bind.target);
  });
}

// To look takes a container, which Ctrl-C must not leave behind.
bool has_platform_folder(const Session& session, const std::string& image) {
  std::optional<run::Interrupts> interrupts(std::in_place);
  const bool has_folder = session.image_has(image, parent_of(kDefaultCatalog));
  if (const int signal = interrupts->signal_number(); signal != 0) {
    interrupts.reset();
    raise(signal);
  }
  return has_folder;
}

// Less those that --exclude names.
std::vector<TestTemplate> templates_in(const Tree& image, Input input, const Context& context) {
  if (!resolve(*image.files, kDefaultTemplates)) return {};
  input.paths = {std::string(kDefaultTemplates)};
  Analysis analysis(image, input, Extent::kLinksAndTemplates, context);
  return std::move(analysis.facts().projects.front().templates.templates);
}

}  // namespace

ComposeImages::ComposeImages(RunOptions& options, const Context& context)
    : session_(std::make_shared<Session>(context.environment, options.compose_files)) {
  for (const std::string& warning : session_->project().warnings) context.warn(warning);
  run::Settings& settings = options.settings;
  std::vector<TestTemplate> all;
  for (Container& container : session_->project().containers) {
    for (TestTemplate test_template : read(container, options.input, context)) {
      if (test_template.commands.empty() || container.is_job) continue;
      for (TestCommand& command : test_template.commands) {
        run::place_in(container.service.name, command);
      }
      container.service.holds_commands = true;
      all.push_back(std::move(test_template));
    }
    settings.services.push_back(container.service);
    settings.images[container.image_name] = container.image;
  }
  context.progress.clear();
  if (all.empty()) {
    throw Error(fmt::format("no container that stays up has a test command in {}/TEMPLATE",
                            kDefaultTemplates));
  }
  settings.templates = merge_templates(std::move(all));
  settings.has_containers = true;
}

std::vector<TestTemplate> ComposeImages::read(const Container& container, Input input,
                                              const Context& context) {
  const auto [entry, is_new] = images_.try_emplace(container.image);
  Image& image = entry->second;
  if (!image.files) {
    if (!mounts_platform_folder(container) &&
        !(is_new && has_platform_folder(*session_, container.image))) {
      return {};
    }
    context.progress.start(printable("Saving the image " + container.image_name));
    image.archive = session_->save_image(container.image);
    Input saved = input;
    saved.images = {run::compose::path_of(image.archive)};
    Tree opened = std::move(saved.open(context).front());
    image.files = std::move(opened.files);
    image.config = std::move(opened.config);
  }
  auto files = std::make_unique<MountedFiles>(image.files, container.binds);
  const auto [own, is_unread] =
      image.templates.try_emplace(files->mounts_seen_from(kPlatformFolders));
  if (!is_unread) return own->second;
  Tree& tree = trees_.emplace_back(Tree{.image = container.image_name,
                                        .files = std::move(files),
                                        .is_whole_system = true,
                                        .config = image.config,
                                        .working_directory = "/"});
  const std::string user = run::compose::text_at(container.definition, "user");
  if (tree.config && !user.empty()) tree.config->user = user;
  return own->second = templates_in(tree, std::move(input), context);
}

run::MakeBackend ComposeImages::start_backend(const run::RunFolder& folder) && {
  trees_.clear();
  images_.clear();
  session_->start_helper(folder.path());
  return [session = std::move(session_)](const run::TimelineContext& context) {
    return run::compose::make_backend(*session, context);
  };
}

}  // namespace assertcat::cli
