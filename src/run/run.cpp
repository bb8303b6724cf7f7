#include "run/run.h"

#include <poll.h>

#include <array>
#include <chrono>

#include "report/log/run_record.h"
#include "run/controller.h"
#include "run/process/process_tree.h"

namespace assertcat::run {
namespace {

using report::RunRecord;

RunRecord record_of(const Job& job) {
  const Settings& settings = job.settings;
  RunRecord record = job.record;
  record.seed = settings.seed;
  record.start_folder = settings.start_folder;
  record.images = settings.images;
  record.is_one_timeline = settings.is_one_timeline;
  record.folder = job.folder.path();
  for (const TestTemplate& test_template : settings.templates) {
    for (const TestCommand& each : test_template.commands) {
      record.commands.push_back(test_template.name + '/' + each.name);
    }
  }
  return record;
}

void run_and_seal(const Job& job, RunRecord record, const Parent& parent) {
  using enum RunRecord::State;
  record.error = control_timelines(job, parent);
  record.state = !record.error.empty()     ? kBroken
                 : parent.is_interrupted() ? kInterrupted
                                           : kFinished;
  if (record.state == kBroken) parent.send(Message::Type::kError, record.error);
  write_record(record);
  job.folder.seal();
}

// Gives the controller's first error or "", or nothing if it was killed.
std::optional<std::string> follow(const Subprocess& controller, Interrupts& interrupts,
                                  const Display& display, Seconds time_limit) {
  using enum Message::Type;
  const auto began = std::chrono::steady_clock::now();
  std::string error;
  std::optional<std::string> result;
  while (true) {
    std::array<pollfd, 2> watched = {
        {{controller.line().get(), POLLIN}, {interrupts.descriptor().get(), POLLIN}}};
    poll(watched.data(), watched.size(), time_limit == kNever ? -1 : 100);
    const std::chrono::duration<Seconds> taken = std::chrono::steady_clock::now() - began;
    if (interrupts.signal_number() != 0 || taken.count() >= time_limit) controller.interrupt();
    if (watched[0].revents == 0) continue;
    const std::optional<Message> message = controller.receive();
    if (!message) return result;
    if (message->type == kProgress) display.progress.start(message->text);
    if (message->type == kNote) display.note(message->text);
    if (message->type == kSummary) display.timeline_ended(message->text);
    if (message->type == kError && error.empty()) error = message->text;
    if (message->type == kDone) result = error;
  }
}

}  // namespace

std::string run_templates(const Job& job, Interrupts& interrupts, const Display& display) {
  require_process_lists();
  const RunRecord record = record_of(job);
  write_record(record);
  write_manifest(job.folder.manifest(), job.declarations);
  const Subprocess controller("run-controller", interrupts.descriptor(),
                              [&](const Parent& parent) { run_and_seal(job, record, parent); });
  const std::optional<std::string> result = follow(controller, interrupts, display, job.time_limit);
  display.progress.clear();
  if (result) return *result;
  job.folder.seal();
  return "the process that ran the timelines was killed";
}

}  // namespace assertcat::run
