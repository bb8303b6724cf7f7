#include "run/timeline_process.h"

#include <algorithm>

#include <fmt/core.h>

#include "run/engine/timeline.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

using report::Span;
using enum Message::Type;

std::string summary_of(const report::TimelineRecord& record, const Settings& settings) {
  return fmt::format(
      "Timeline {}/{} ({}) {} after {:.1f} s: {}, {}", record.number,
      settings.first_timeline + settings.timelines - 1, record.template_name,
      record.failed()       ? "failed"
      : record.is_cut_short ? "was stopped"
                            : "passed",
      record.seconds,
      counted(std::ranges::count(record.spans, Span::Type::kCommand, &Span::type), "command"),
      counted(std::ranges::count_if(record.spans, &Span::is_fault), "fault"));
}

}  // namespace

void run_and_record(const Job& job, const Settings& settings, uint64_t number,
                    const Parent& parent) {
  const Plan plan = job.plans.empty()
                        ? plan_timeline(settings.templates, settings.seed, number)
                        : job.plans[(number - settings.first_timeline) % job.plans.size()];
  TimelineLogs logs(job.folder.timeline(number));
  const std::unique_ptr<Backend> backend =
      job.make_backend({settings, number, job.folder, logs, parent, plan.number});
  report::TimelineRecord record{.number = number,
                                .template_name = plan.test_template->name,
                                .is_seeded = settings.voidstar == Voidstar::kOurs,
                                .awaited_setup_complete = settings.ready == Ready::kSetup,
                                .folder = logs.folder()};
  write_record(record);
  std::exception_ptr failure;
  try {
    const Ready ready = run_timeline(settings, plan, *backend, record,
                                     [&](const std::string& text) { parent.show_progress(text); });
    if (!backend->is_interrupted()) parent.send(kReady, std::to_string(static_cast<int>(ready)));
  } catch (...) {
    // The processes could not be ended, and some spans have no end.
    if (record.seconds == 0) throw;
    failure = std::current_exception();
  }
  if (const std::optional<Setback> setback = backend->setback()) {
    const bool shares_file = setback->type == Setback::Type::kSharesFile;
    parent.send(shares_file ? kSharesFile : kRefusesVoidstar, setback->subject);
    // A failed assertion might not come again, so such a timeline stands as far as it got.
    if (!shares_file || record.violations.empty()) return parent.send(kGivenUp);
    record.warnings.insert(fmt::format(
        "timeline {} had failed when it was about to change a shared file, and was ended there",
        number));
  }
  record.is_cut_short = failure || backend->is_interrupted();
  logs.finish(record);
  write_record(record);
  settings.keeps_data || failure || record.failed() ? backend->keep_data()
                                                    : parent.send(kDataIsUnwanted);
  parent.send(kSummary, summary_of(record, settings));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace assertcat::run
