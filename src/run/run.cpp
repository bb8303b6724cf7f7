#include "run/run.h"

#include "report/log/run_record.h"
#include "run/backends/host/controller.h"
#include "run/backends/host/host_backend.h"
#include "run/backends/host/process_tree.h"
#include "run/engine/timeline.h"

namespace assertcat::run {
namespace {

using report::RunRecord;

// The one place that chooses a backend, and the plan that it is given.
Ready run_and_record(const Settings& settings, uint64_t number, const RunFolder& folder,
                     const Runner& runner) {
  const Plan plan = plan_timeline(settings.templates, settings.seed, number);
  const std::unique_ptr<Backend> backend = make_host_backend(settings, folder, number, runner);

  report::TimelineRecord record{.number = number,
                                .template_name = plan.test_template->name,
                                .folder = folder.timeline(number)};
  write_record(record);
  try {
    const Ready ready = run_timeline(settings, plan, *backend, record,
                                     [&](const std::string& text) { runner.show_progress(text); });
    write_record(record);
    return ready;
  } catch (...) {
    // Unless the processes could not be ended, and some spans have no end.
    if (record.seconds > 0) write_record(record);
    throw;
  }
}

// Gives what broke the run off, or "".
std::string run_timelines(Settings settings, RunRecord record, const RunFolder& folder,
                          const Runner& runner) {
  try {
    for (uint64_t i = 0; i < settings.timelines && !runner.is_interrupted(); ++i) {
      settings.ready = run_and_record(settings, settings.first_timeline + i, folder, runner);
    }
    record.state =
        runner.is_interrupted() ? RunRecord::State::kInterrupted : RunRecord::State::kFinished;
  } catch (const std::exception& error) {
    record.state = RunRecord::State::kBroken;
    record.error = error.what();
  }
  try {
    write_record(record);
    folder.seal();
  } catch (const std::exception& error) {
    if (record.error.empty()) record.error = error.what();
  }
  return record.error;
}

RunRecord record_of(const Settings& settings, const std::string& command, const RunFolder& folder) {
  RunRecord record{.seed = settings.seed,
                   .command = command,
                   .is_one_timeline = settings.is_one_timeline,
                   .folder = folder.path()};
  for (const TestTemplate& test_template : settings.templates) {
    for (const TestCommand& each : test_template.commands) {
      record.commands.push_back(test_template.name + '/' + each.name);
    }
  }
  return record;
}

}  // namespace

std::string run_templates(const Settings& settings, const std::string& command,
                          std::span<const Declaration> declarations, const RunFolder& folder,
                          Interrupts& interrupts, Progress& progress) {
  require_process_lists();
  const RunRecord record = record_of(settings, command, folder);
  write_record(record);
  write_manifest(folder.manifest(), declarations);
  const std::optional<std::string> result = run_in_controller(
      [&](const Runner& runner) { return run_timelines(settings, record, folder, runner); },
      interrupts, progress);
  if (result) return *result;
  folder.seal();
  return "the process that ran the timelines was killed";
}

}  // namespace assertcat::run
