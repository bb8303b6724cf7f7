#include "run/run.h"

#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <array>

#include "report/run_record.h"
#include "run/process_tree.h"
#include "run/quiet_requests.h"
#include "run/system.h"
#include "run/timeline.h"
#include "support/atomic_file.h"

namespace assertcat::run {
namespace {

using report::RunRecord;

// The first byte of each message from the conductor.
constexpr char kProgress = 'p';
constexpr char kResult = 'r';

void run_timelines(Settings settings, RunRecord& record, const Surroundings& surroundings) {
  try {
    for (uint64_t i = 0; i < settings.timelines && !surroundings.is_interrupted(); ++i) {
      settings.ready = run_timeline(settings, settings.first_timeline + i, surroundings);
    }
    record.state = surroundings.is_interrupted() ? RunRecord::State::kInterrupted
                                                 : RunRecord::State::kFinished;
  } catch (const std::exception& error) {
    record.state = RunRecord::State::kBroken;
    record.error = error.what();
  }
  kill_and_reap_descendants();
  try {
    write_record(record);
    surroundings.folder.seal();
  } catch (const std::exception& error) {
    if (record.error.empty()) record.error = error.what();
  }
}

// noexcept: unwinding here would run the destructors of the process that we were copied from.
[[noreturn]] void conduct(const Settings& settings, RunRecord record, Surroundings surroundings,
                          const Descriptor& line) noexcept {
  become_guardian("run-conductor");
  // Each start of a command copies our page tables, and the scan may have left many.
  malloc_trim(0);
  surroundings.interrupts.push_back(line.get());
  surroundings.show_progress = [&](const std::string& text) {
    send_message(line, kProgress + text, MSG_DONTWAIT);
  };
  run_timelines(settings, record, surroundings);
  send_message(line, kResult + record.error);
  _exit(0);
}

// Gives the conductor's result, or nothing if it died.
std::optional<std::string> attend(const Descriptor& line, Interrupts& interrupts,
                                  Progress& progress) {
  while (true) {
    std::array<pollfd, 2> watched = {
        {{line.get(), POLLIN}, {interrupts.descriptor().get(), POLLIN}}};
    poll(watched.data(), watched.size(), -1);
    if (interrupts.signal_number() != 0) shutdown(line.get(), SHUT_WR);
    if (watched[0].revents == 0) continue;
    const std::string message = receive_message(line);
    if (message.empty()) return std::nullopt;
    if (message[0] == kResult) return message.substr(1);
    progress.start(message.substr(1));
  }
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
  // If it was inherited as ignored, no exit status could be read.
  signal(SIGCHLD, SIG_DFL);

  const RunRecord record = record_of(settings, command, folder);
  write_record(record);
  write_manifest(folder.manifest(), declarations);
  const Surroundings surroundings{folder, new_run_address(), {interrupts.descriptor().get()}};
  const std::string program = folder.stop_faults_program();
  write_file_atomically(program, stop_faults_script(surroundings.address));
  checked(chmod(program.c_str(), 0755), "make " + program + " executable");

  auto [ours, theirs] = message_pair();
  const pid_t conductor = checked(fork(), "start a process");
  if (conductor == 0) {
    ours = Descriptor();
    conduct(settings, record, surroundings, theirs);
  }
  theirs = Descriptor();
  const std::optional<std::string> result = attend(ours, interrupts, progress);
  waitpid(conductor, nullptr, 0);
  progress.clear();
  if (result) return *result;
  folder.seal();
  return "the process that ran the timelines was killed";
}

}  // namespace assertcat::run
