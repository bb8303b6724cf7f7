#include "run/stage.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "fs/path.h"
#include "report/json_cursor.h"
#include "report/record.h"
#include "run/process_tree.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

constexpr size_t kMaxLeftovers = 100;

Descriptor open_appended_log(const std::string& output_folder) {
  make_folder(output_folder);
  return open_to_append(join_path(output_folder, report::kSdkLog));
}

void append(const Descriptor& file, std::string_view text) {
  while (!text.empty()) {
    text.remove_prefix(checked(write(file.get(), text.data(), text.size()), "write a run's log"));
  }
}

// The end of a line, from where a record starts that does not end.
std::string_view unfinished_record_in(std::string_view line) {
  std::string_view last;
  report::read_records(
      line, [&](const report::Record&) { last = {}; }, [&](std::string_view part) { last = part; });
  return report::JsonCursor(last).value().empty() ? last : "";
}

}  // namespace

Stage::Stage(report::TimelineRecord& record,
             std::map<std::string, std::string, std::less<>> environment)
    : record_(record),
      environment_(std::move(environment)),
      log_(open_to_append(join_path(record.folder, report::kSdkLog))),
      appended_log_(open_appended_log(join_path(record.folder, report::kOutputFolder))) {}

Seconds Stage::now() const {
  return std::chrono::duration<Seconds>(std::chrono::steady_clock::now() - began_).count();
}

SpanId Stage::begin_span(Span::Type type, std::string name) {
  record_.spans.push_back({.type = type, .name = std::move(name), .start = now(), .end = kNever});
  return record_.spans.size() - 1;
}

// A driver that leaves a process behind each time would use up descriptors within a second.
void Stage::limit_leftovers() {
  size_t count = 0;
  for (auto newest = actors_.rbegin(); newest != actors_.rend(); ++newest) {
    const auto& [id, actor] = *newest;
    if (!actor.repeats || !has_ended(id) || ++count <= kMaxLeftovers) continue;
    kill(id);
    record_.warnings.insert(
        fmt::format("what {} left in the background was killed early: only the latest {} commands "
                    "keep their processes",
                    span(id).name, kMaxLeftovers));
  }
}

SpanId Stage::start(const Launch& launch) {
  limit_leftovers();
  const std::string stem = launch.type == Span::Type::kService
                               ? "service-" + launch.name
                               : fmt::format("{:04}-{:.200}", ++commands_started_, launch.name);
  const std::string output = stem + ".log";
  const std::string output_folder = join_path(join_path(folder(), report::kOutputFolder), stem);
  Actor actor{.channel = open_sdk_channel(),
              .output_folder = output_folder,
              .appended = LineReader(open_appended_log(output_folder)),
              .deadline = now() + launch.time_limit,
              .repeats = launch.repeats};
  share_with_other_users(actor.appended.source());
  auto variables = environment_;
  variables["ANTITHESIS_SDK_LOCAL_OUTPUT"] = actor.channel.path;
  variables["ANTITHESIS_OUTPUT_DIR"] = output_folder;
  variables["ASSERTCAT_DATA_DIR"] = launch.data_folder;
  variables["PWD"] = launch.working_folder;
  std::vector<std::string> environment;
  environment.reserve(variables.size());
  for (const auto& [name, value] : variables) environment.push_back(name + '=' + value);
  const Seconds started = now();
  actor.process = std::make_unique<Process>(launch.arguments, environment, launch.working_folder,
                                            open_to_append(join_path(folder(), output)));
  const SpanId id = begin_span(launch.type, launch.name);
  span(id).start = started;
  span(id).output = output;
  actors_.emplace(id, std::move(actor));
  return id;
}

void Stage::kill(SpanId id, Span::Outcome outcome) {
  const auto found = actors_.find(id);
  if (found == actors_.end() || found->second.killed_as != Span::Outcome::kNone) return;
  Actor& actor = found->second;
  actor.killed_as = outcome;
  actor.deadline = kNever;
  actor.is_paused = false;
  actor.process->kill();
}

void Stage::pause(SpanId id) {
  const auto found = actors_.find(id);
  if (found == actors_.end()) return;
  found->second.is_paused = true;
  found->second.process->pause();
}

void Stage::resume(SpanId id) {
  const auto found = actors_.find(id);
  if (found == actors_.end() || !std::exchange(found->second.is_paused, false)) return;
  found->second.process->resume();
}

std::string Stage::tail_of(SpanId id) const {
  constexpr std::streamoff kBytes = 2000;
  constexpr int kLines = 12;
  std::ifstream file(join_path(folder(), record_.spans[id].output), std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kBytes));
  std::string tail(kBytes, '\0');
  tail.resize(file.read(tail.data(), kBytes).gcount());
  tail.erase(tail.find_last_not_of("\r\n") + 1);
  while (std::ranges::count(tail, '\n') >= kLines) tail.erase(0, tail.find('\n') + 1);
  return tail;
}

void Stage::wait(Seconds until, std::span<const int> others) {
  std::vector<pollfd> watched;
  std::vector<SpanId> ids;
  for (const auto& [id, actor] : actors_) {
    ids.push_back(id);
    watched.push_back({actor.channel.reader.source().get(), POLLIN});
    watched.push_back({actor.process->line().get(), POLLIN});
    until = std::min(until, actor.deadline);
  }
  for (const int other : others) watched.push_back({other, POLLIN});
  const double milliseconds = std::clamp(std::ceil((until - now()) * 1000), 0.0, 1000.0);
  poll(watched.data(), watched.size(), static_cast<int>(milliseconds));

  for (size_t i = 0; i < ids.size(); ++i) {
    const SpanId id = ids[i];
    Actor& actor = actors_.at(id);
    if (watched[2 * i].revents != 0) {
      actor.channel.reader.read_some([&](std::string_view lines) { log(log_, lines, id); });
    }
    actor.appended.read_some([&](std::string_view lines) { observe(lines, id); });
    if (watched[2 * i + 1].revents != 0) {
      const std::optional<int> status = actor.process->next_status();
      status ? on_status(id, *status) : on_gone(id);
    } else if (actor.deadline <= now()) {
      kill(id, Span::Outcome::kTimedOut);
    }
  }
}

void Stage::clear() {
  // Nothing may live to see a service go, and fail for it.
  for (const auto& [id, actor] : actors_) {
    if (span(id).type == Span::Type::kCommand) kill(id);
  }
  for (const auto& [id, actor] : actors_) pause(id);
  for (const auto& [id, actor] : actors_) kill(id);
  while (!actors_.empty()) wait(kNever);
  // What a keeper left when someone killed it.
  kill_and_reap_descendants();
  warn_of_second_sender();
  record_.seconds = now();
  for (Span& each : record_.spans) each.end = std::min(each.end, record_.seconds);
}

void Stage::warn_of_second_sender() {
  std::set<std::string> names;
  for (const SpanId id : announcers_) names.insert(span(id).name);
  if (names.size() < 2) return;
  record_.warnings.insert(fmt::format(
      "setup_complete was sent by {}; the platform starts commands at the first, so let only one "
      "send it, once all are ready",
      llvm::join(names, " and by ")));
}

void Stage::observe(std::string_view lines, SpanId source) {
  const auto take = [&](const report::Record& record) {
    if (record.type == report::Record::Type::kSetupComplete) announcers_.insert(source);
    if (record.type != report::Record::Type::kUserEvent) sdk_users_.insert(source);
    if (!record.hit || !report::is_violation(record.kind, record.condition)) return;
    const auto [message, is_new] = violated_.insert(report::text_of(record.message));
    if (is_new) record_.violations.push_back({now(), span(source).name, *message});
  };
  for (size_t end = 0; (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1)) {
    report::read_records(lines.substr(0, end), take);
  }
}

void Stage::log(const Descriptor& file, std::string_view lines, SpanId source) {
  observe(lines, source);
  append(file, lines);
}

// An unreadable assertion fails the report, so one that we cut off is kept out of the log.
void Stage::log_the_rest(LineReader& reader, const Descriptor& file, SpanId source) {
  std::string last = reader.read_all([&](std::string_view lines) { log(file, lines, source); });
  const Actor& actor = actors_.at(source);
  const bool was_cut = actor.killed_as != Span::Outcome::kNone && !actor.ended_in_mid_line;
  if (const std::string_view cut = was_cut ? unfinished_record_in(last) : ""; !cut.empty()) {
    append(open_to_append(join_path(folder(), report::kCutOffFile)), std::string(cut) + '\n');
    ++record_.cut_records;
    last.resize(last.size() - cut.size());
  }
  if (!last.empty()) log(file, last + '\n', source);
}

void Stage::on_status(SpanId id, int status) {
  Span& life = span(id);
  if (has_ended(id) || life.failed()) return;
  Actor& actor = actors_.at(id);
  const bool was_killed = actor.killed_as != Span::Outcome::kNone;
  // The process that we started may have ended by itself just before our signal came. Any other
  // may be a child that had ended long before, unreaped.
  const bool is_other = life.outcome != Span::Outcome::kNone;
  if (was_killed && (is_other || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))) {
    life.outcome = actor.killed_as;
    return;
  }
  life.outcome = WIFEXITED(status) ? Span::Outcome::kExited : Span::Outcome::kSignaled;
  life.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  actor.ended_in_mid_line =
      !actor.channel.reader.read_all([&](std::string_view lines) { log(log_, lines, id); })
           .empty() ||
      !actor.appended.read_all([&](std::string_view lines) { observe(lines, id); }).empty();
  if (life.type == Span::Type::kCommand) {
    end(id);
  } else if (life.failed()) {
    kill(id);
  }
}

void Stage::on_gone(SpanId id) {
  // With no status, its keeper was killed, and took it along.
  if (span(id).outcome == Span::Outcome::kNone) on_status(id, W_EXITCODE(0, SIGKILL));
  Actor& actor = actors_.at(id);
  log_the_rest(actor.channel.reader, log_, id);
  // From its start again, as a script may have replaced it.
  const std::string appended = join_path(actor.output_folder, report::kSdkLog);
  LineReader whole(Descriptor(open(appended.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
  log_the_rest(whole, appended_log_, id);
  unlink(appended.c_str());
  rmdir(actor.output_folder.c_str());
  if (!has_ended(id)) end(id);
  actors_.erase(id);

  std::error_code error;
  const std::string output = join_path(folder(), span(id).output);
  if (span(id).type == Span::Type::kCommand && std::filesystem::file_size(output, error) == 0) {
    std::filesystem::remove(output, error);
    span(id).output.clear();
  }
}

void Stage::end(SpanId id) {
  Span& life = span(id);
  life.end = now();
  actors_.at(id).deadline = kNever;
  if (life.failed() && failed_names_.insert(life.name).second) life.tail = tail_of(id);
}

}  // namespace assertcat::run
