#include "run/stage.h"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>

#include "fs/path.h"
#include "report/json_cursor.h"
#include "report/record.h"
#include "run/process_tree.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

constexpr size_t kMaxLeftovers = 100;
constexpr SpanId kOutputFolderSource = -1;
constexpr const char* kSdkOutputVariable = "ANTITHESIS_SDK_LOCAL_OUTPUT";
constexpr const char* kDataVariable = "ASSERTCAT_DATA_DIR";

Descriptor open_appended_log(const std::string& output_folder) {
  make_folder(output_folder);
  return open_to_append(join_path(output_folder, report::kSdkLog));
}

}  // namespace

Stage::Stage(report::TimelineRecord& record,
             std::map<std::string, std::string, std::less<>> environment)
    : record_(record),
      log_(open_to_append(join_path(record.folder, report::kSdkLog))),
      appended_(open_appended_log(join_path(record.folder, report::kOutputFolder))) {
  environment["ANTITHESIS_OUTPUT_DIR"] = join_path(record.folder, report::kOutputFolder);
  environment.erase(kSdkOutputVariable);
  environment.erase(kDataVariable);
  for (const auto& [name, value] : environment) {
    environment_.push_back(fmt::format("{}={}", name, value));
  }
}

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
    if (actor.repeats && has_ended(id) && ++count > kMaxLeftovers) kill(id);
  }
}

SpanId Stage::start(const Launch& launch) {
  limit_leftovers();
  const std::string output =
      launch.type == Span::Type::kService
          ? fmt::format("service-{}.log", launch.name)
          : fmt::format("{:04}-{:.200}.log", ++commands_started_, launch.name);
  Actor actor{.channel = open_sdk_channel(),
              .deadline = now() + launch.time_limit,
              .repeats = launch.repeats};
  std::vector<std::string> environment = environment_;
  environment.push_back(fmt::format("{}={}", kSdkOutputVariable, actor.channel.path));
  environment.push_back(fmt::format("{}={}", kDataVariable, launch.data_folder));
  const Seconds started = now();
  actor.process = std::make_unique<Process>(launch.arguments, environment,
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
      actor.channel.reader.read_some([&](std::string_view lines) { log(lines, id); });
    }
    if (watched[2 * i + 1].revents != 0) {
      const std::optional<int> status = actor.process->next_status();
      status ? on_status(id, *status) : on_gone(id);
    } else if (actor.deadline <= now()) {
      kill(id, Span::Outcome::kTimedOut);
    }
  }
  appended_.read_some([&](std::string_view lines) { observe(lines, kOutputFolderSource); });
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
  appended_.read_all([&](std::string_view lines) { observe(lines, kOutputFolderSource); });
  record_.seconds = now();
  for (Span& each : record_.spans) each.end = std::min(each.end, record_.seconds);
}

void Stage::observe(std::string_view lines, SpanId source) {
  const auto take = [&](const report::Record& record) {
    if (record.type == report::Record::Type::kSetupComplete) announcers_.insert(source);
    if (!record.hit || !report::is_violation(record.kind, record.condition)) return;
    const auto [message, is_new] = violated_.insert(report::text_of(record.message));
    if (!is_new) return;
    const bool has_source = source != kOutputFolderSource;
    record_.violations.push_back(
        {now(), has_source ? span(source).name : "output/sdk.jsonl", *message});
  };
  for (size_t end = 0; (end = lines.find('\n')) != lines.npos; lines.remove_prefix(end + 1)) {
    report::read_records(lines.substr(0, end), take);
  }
}

void Stage::log(std::string_view lines, SpanId source) {
  observe(lines, source);
  while (!lines.empty()) {
    const ssize_t written = write(log_.get(), lines.data(), lines.size());
    if (written < 0) fail_to("write " + join_path(folder(), report::kSdkLog));
    lines.remove_prefix(written);
  }
}

void Stage::on_status(SpanId id, int status) {
  Span& life = span(id);
  if (has_ended(id) || life.failed()) return;
  const Actor& actor = actors_.at(id);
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
  if (life.type == Span::Type::kCommand) {
    end(id);
  } else if (life.failed()) {
    kill(id);
  }
}

void Stage::on_gone(SpanId id) {
  actors_.at(id).channel.reader.read_all([&](std::string_view lines) { log(lines, id); });
  // With no status, its keeper was killed, and took it along.
  if (span(id).outcome == Span::Outcome::kNone) on_status(id, W_EXITCODE(0, SIGKILL));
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
