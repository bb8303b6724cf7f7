#include "cli/run_images.h"

#include <csignal>

#include <fmt/core.h>

#include "model/sdk.h"
#include "run/backends/compose/compose_backend.h"
#include "run/backends/compose/session.h"
#include "run/backends/host/interrupts.h"
#include "run/plan/container_command.h"
#include "support/error.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

using run::compose::Container;
using run::compose::Session;

// To look takes a container, which Ctrl-C must not leave behind.
bool is_worth_reading(const Session& session, const std::string& image) {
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
  input.catalog = kDefaultTemplates;
  Analysis analysis(image, input, Extent::kLinksAndTemplates, context);
  return std::move(analysis.facts().projects.front().templates.templates);
}

}  // namespace

ComposeImages::ComposeImages(RunOptions& options, const Context& context)
    : session_(std::make_shared<Session>(context.environment, options.compose_files)) {
  for (const std::string& warning : session_->project().warnings) context.warn(warning);
  run::Settings& settings = options.settings;
  std::map<std::string, std::vector<TestTemplate>> by_image;
  std::vector<TestTemplate> all;
  for (Container& container : session_->project().containers) {
    const auto [own, is_new] = by_image.try_emplace(container.image);
    if (is_new && is_worth_reading(*session_, container.image)) {
      context.progress.start(printable("Saving the image " + container.image_name));
      Input input = options.input;
      input.images = {
          run::compose::path_of(archives_.emplace_back(session_->save_image(container.image)))};
      Tree& tree = trees_.emplace_back(std::move(input.open(context).front()));
      tree.image = container.image_name;
      const std::string user = run::compose::text_at(container.definition, "user");
      if (tree.config && !user.empty()) tree.config->user = user;
      own->second = templates_in(tree, options.input, context);
    }
    for (TestTemplate test_template : own->second) {
      if (test_template.commands.empty()) continue;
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
    throw Error(fmt::format("no image has a test command in {}/TEMPLATE", kDefaultTemplates));
  }
  settings.templates = merge_templates(std::move(all));
  settings.has_containers = true;
}

run::MakeBackend ComposeImages::start_backend(const run::RunFolder& folder) && {
  trees_.clear();
  archives_.clear();
  session_->start_helper(folder.path());
  return [session = std::move(session_)](const run::TimelineContext& context) {
    return run::compose::make_backend(*session, context);
  };
}

}  // namespace assertcat::cli
