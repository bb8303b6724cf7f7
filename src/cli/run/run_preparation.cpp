#include "cli/run/run_preparation.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/run/run_catalog.h"
#include "cli/run/run_isolation.h"
#include "cli/run/template_check.h"
#include "manifest/waivers.h"
#include "output/report/output.h"
#include "report/log/pastable_word.h"
#include "run/backends/host/host_backend.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "trees/disk/disk.h"

namespace assertcat::cli {
namespace {

std::nullopt_t refuse(const Context& context, std::string_view advice) {
  context.error(fmt::format("nothing was run, because of the findings above{}", advice));
  return std::nullopt;
}

std::vector<TestTemplate> runnable_templates(const RunOptions& options, const Tree& host) {
  std::vector<TestTemplate> found;
  for (const std::string& folder : options.templates) {
    std::vector<TestTemplate> here = find_templates(*host.files, host.absolute(folder)).templates;
    std::erase_if(here, [](const TestTemplate& each) { return each.commands.empty(); });
    if (here.empty()) {
      throw Error(fmt::format(
          "{} holds no test command; their names start with first_, parallel_driver_ and so on",
          folder));
    }
    std::ranges::move(here, std::back_inserter(found));
  }
  return merge_templates(std::move(found));
}

// The set variables that the services' commands or the compose files name. Any value may be a
// secret, so a replay can only be told which it lacks.
std::set<std::string> variables_mentioned(const RunOptions& options, const Context& context) {
  std::vector<std::string> texts = options.services;
  for (const std::string& file : options.compose_files) texts.push_back(read_host_file(file));
  const auto is_of_name = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  std::set<std::string> names;
  for (llvm::StringRef text : texts) {
    while (!(text = text.drop_until(is_of_name)).empty()) {
      const std::string_view word = text.take_while(is_of_name);
      if (context.environment.contains(word)) names.emplace(word);
      text = text.drop_front(word.size());
    }
  }
  return names;
}

report::RunRecord record_of(const RunOptions& options, const Context& context) {
  const run::Settings& settings = options.settings;
  report::RunRecord record{.arguments = options.repeat_arguments(context),
                           .variables = variables_mentioned(options, context)};
  const std::string folder = run::unused_path(options.name_for_own_folder(
      fmt::format("assertcat-run-repeat-{}", settings.seed), settings.start_folder));
  record.command = run_command_line(record.arguments) + " -o " + report::pastable_word(folder);
  return record;
}

}  // namespace

run::MakeBackend PreparedRun::start_backend(const run::RunFolder& folder) {
  return images ? std::move(*images).start_backend(folder) : run::make_host_backend;
}

std::optional<PreparedRun> prepare_run(RunOptions& options, const Context& context) {
  const Tree host = std::move(Input().open(context).front());
  options.require_one_backend();
  PreparedRun prepared;
  std::optional<ComposeImages>& images = prepared.images;
  if (!options.compose_files.empty()) {
    images.emplace(options, context);
  } else if (check_host_templates(context, options.templates)) {
    options.settings.templates = runnable_templates(options, host);
    drop_excluded(options.settings.templates, context, options.templates);
  } else {
    return refuse(context, "; --exclude NAME leaves a template or a command out");
  }
  options.complete_settings(context);
  options.settings.start_folder = host.working_directory;
  // Not kept, as each start of a command copies our page tables.
  const std::optional<Catalog> catalog = catalog_for_run(
      options, context, images ? std::span(images->trees()) : std::span<const Tree>());
  if (!catalog) return refuse(context, "; --keep-going runs with what there is");
  if (!images) isolate_on_host(options.settings, *catalog, context);
  if (options.ready.empty() && sends_setup_complete(*catalog)) {
    options.settings.ready = run::Ready::kSetup;
  }
  prepared.declarations = with_waivers(declarations_of(catalog->sites), context.options.waivers);
  prepared.record = record_of(options, context);
  return prepared;
}

report::Report report_of(const std::string& folder, const Context& context) {
  report::Sources sources = report::find_sources({&folder, 1});
  sources.waivers = context.options.waivers;
  return make_report(std::move(sources), context.workers);
}

void write_page(const std::string& path, const report::Report& report) {
  std::string page;
  llvm::raw_string_ostream stream(page);
  report::print_html(stream, report);
  write_file_atomically(path, page);
}

}  // namespace assertcat::cli
