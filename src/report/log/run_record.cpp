#include "report/log/run_record.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include "report/log/pastable_word.h"
#include "support/atomic_file.h"
#include "support/error.h"
#include "support/json_error.h"
#include "support/text.h"
#include "trees/disk/disk.h"
#include "trees/path.h"

namespace assertcat::report {
namespace {

using nlohmann::json;
using Names = std::span<const std::string_view>;

constexpr std::array<std::string_view, 8> kSpanTypes = {
    "command", "service", "kill", "pause", "network", "quiet", "waiting", "throttle"};
constexpr std::array<std::string_view, 6> kCuts = {"",        "port",       "pair",
                                                   "one-way", "from-peers", "groups"};
constexpr std::array<std::string_view, 5> kOutcomes = {"", "exited", "signaled", "timed-out",
                                                       "stopped"};
constexpr std::array<std::string_view, 4> kStates = {"running", "finished", "interrupted",
                                                     "broken"};

template <class Enum>
Enum from_name(std::string_view key, Names names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error(fmt::format("unknown {} {}", key, in_quotes(name)));
  return static_cast<Enum>(found - names.begin());
}

double rounded(double seconds) { return std::round(seconds * 1e4) / 1e4; }

void write_json(const std::string& path, const json& document) {
  write_file_atomically(path, document.dump(1, ' ', false, json::error_handler_t::replace) + '\n');
}

template <class Read>
void read_json(const std::string& path, Read read) {
  const std::string text = read_host_file(path);
  try {
    read(json::parse(text));
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot read {}: {}", path, json_error_text(error)));
  }
}

Effect read_effect(const json& span) {
  Effect effect{.cut = from_name<Cut>("cut", kCuts, span.value("cut", "")),
                .port = span.value("port", uint16_t{0}),
                .cpus = span.value("cpus", 0.0)};
  for (const json& link : span.value("links", json::array())) {
    effect.links.push_back({link.at("from"), link.at("to")});
  }
  return effect;
}

void write_effect(const Effect& effect, json& span) {
  if (effect.cut != Cut::kNone) span["cut"] = kCuts[static_cast<size_t>(effect.cut)];
  if (effect.port != 0) span["port"] = effect.port;
  for (const auto& [from, to] : effect.links) span["links"].push_back({{"from", from}, {"to", to}});
  if (effect.cpus != 0) span["cpus"] = effect.cpus;
}

std::string cut_text(const std::string& target, const Effect& effect) {
  if (effect.port != 0) return fmt::format("port {} of {} is cut off", effect.port, target);
  if (effect.links.empty()) return target + " is cut off";
  const bool is_one_way = effect.cut == Cut::kOneWay;
  std::set<std::string> senders;
  std::set<std::string> receivers;
  for (const auto& [from, to] :
       std::span(effect.links).first(effect.links.size() / (is_one_way ? 1 : 2))) {
    senders.insert(from);
    receivers.insert(to);
  }
  const std::string one = llvm::join(senders, ", ");
  const std::string other = llvm::join(receivers, ", ");
  if (is_one_way) return fmt::format("packets from {} to {} are dropped", one, other);
  return fmt::format("{} {} cut off from {}", one, senders.size() == 1 ? "is" : "are", other);
}

std::optional<Milestone> read_milestone(const json& span, const char* key) {
  if (!span.contains(key)) return std::nullopt;
  const json& milestone = span[key];
  return Milestone{milestone.at("started"), milestone.at("ended"), milestone.at("seconds")};
}

void write_milestone(const std::optional<Milestone>& milestone, json& span, const char* key) {
  if (!milestone) return;
  span[key] = {{"started", milestone->started},
               {"ended", milestone->ended},
               {"seconds", rounded(milestone->seconds)}};
}

TimelineRecord read_timeline(const std::string& folder) {
  TimelineRecord timeline{.folder = folder};
  read_json(join_path(folder, kTimelineFile), [&](const json& document) {
    timeline.number = document.at("number");
    timeline.template_name = document.at("template");
    timeline.seconds = document.at("seconds");
    timeline.faults_began = document.value("faults_began", 0.0);
    timeline.sets_cut_records_aside = document.contains("cut_records");
    timeline.cut_records = document.value("cut_records", 0U);
    timeline.is_seeded = document.value("seeded", false);
    timeline.awaited_setup_complete = document.value("awaited_setup_complete", false);
    timeline.is_cut_short = document.value("cut_short", false);
    timeline.warnings = document.value("warnings", timeline.warnings);
    for (const json& span : document.at("spans")) {
      timeline.spans.push_back(
          {.type = from_name<Span::Type>("type", kSpanTypes, span.at("type")),
           .name = span.at("name"),
           .start = span.at("start"),
           .end = span.at("end"),
           .outcome = from_name<Span::Outcome>("outcome", kOutcomes, span.value("outcome", "")),
           .code = span.value("code", 0),
           .output = span.value("output", ""),
           .tail = span.value("tail", ""),
           .effect = read_effect(span),
           .container = span.value("container", ""),
           .is_retried = span.value("retried", false),
           .number = span.value("number", uint64_t{0}),
           .stream = std::stoull(span.value("stream", "0"), nullptr, 16),
           .began_at = read_milestone(span, "began_at"),
           .ended_at = read_milestone(span, "ended_at")});
    }
    for (const json& seen : document.at("violations")) {
      timeline.violations.push_back({seen.at("time"), seen.at("name"), seen.at("message"),
                                     seen.value("number", uint64_t{0}), seen.value("tail", "")});
    }
  });
  return timeline;
}

}  // namespace

bool Span::is_fault() const {
  using enum Type;
  return type == kKill || type == kPause || type == kNetwork || type == kThrottle;
}

std::string Span::fault_text() const {
  switch (type) {
    case Type::kKill:
      return name + " is killed";
    case Type::kPause:
      return name + " is paused";
    case Type::kThrottle:
      return fmt::format("{} is throttled to {:g}% of a CPU", name, effect.cpus * 100);
    case Type::kNetwork:
      return cut_text(name, effect);
    default:
      return "";
  }
}

bool Span::failed() const {
  if (is_retried) return false;
  return outcome == Outcome::kSignaled || outcome == Outcome::kTimedOut ||
         (outcome == Outcome::kExited && code != 0);
}

bool Span::completed() const {
  return outcome == Outcome::kExited || outcome == Outcome::kSignaled;
}

std::string Span::ending() const {
  switch (outcome) {
    case Outcome::kExited:
      return fmt::format("exited with code {}", code);
    case Outcome::kSignaled:
      return fmt::format("died of signal {} ({})", code, strsignal(code));
    case Outcome::kTimedOut:
      if (type == Type::kService) return "did not accept connections again within the time limit";
      return fmt::format("was still running after {:.1f} s, the time limit", end - start);
    case Outcome::kStopped:
      return "was stopped by the run";
    default:
      return "";
  }
}

bool TimelineRecord::failed() const {
  return !violations.empty() || std::ranges::any_of(spans, &Span::failed);
}

std::string RunRecord::command_for(const TimelineRecord& timeline) const {
  if (arguments.empty()) return fmt::format("{} --only-timeline {}", command, timeline.number);
  return fmt::format("assertcat replay {} --timeline {}",
                     pastable_word(std::filesystem::canonical(folder).string()), timeline.number);
}

std::string_view name_of(Span::Type type) { return kSpanTypes[static_cast<size_t>(type)]; }

void write_record(const RunRecord& run) {
  write_json(join_path(run.folder, kRunFile), {{"version", kRunFormatVersion},
                                               {"seed", run.seed},
                                               {"command", run.command},
                                               {"arguments", run.arguments},
                                               {"start_folder", run.start_folder},
                                               {"commands", run.commands},
                                               {"images", run.images},
                                               {"only_timeline", run.is_one_timeline},
                                               {"variables", run.variables},
                                               {"replayed_timeline", run.replayed_timeline},
                                               {"replayed_failures", run.replayed_failures},
                                               {"state", kStates[static_cast<size_t>(run.state)]},
                                               {"error", run.error}});
}

void write_record(const TimelineRecord& timeline) {
  json document = {{"number", timeline.number},
                   {"template", timeline.template_name},
                   {"seconds", rounded(timeline.seconds)},
                   {"faults_began", rounded(timeline.faults_began)},
                   {"cut_records", timeline.cut_records},
                   {"seeded", timeline.is_seeded},
                   {"awaited_setup_complete", timeline.awaited_setup_complete},
                   {"cut_short", timeline.is_cut_short},
                   {"warnings", timeline.warnings},
                   {"spans", json::array()},
                   {"violations", json::array()}};
  for (const Span& span : timeline.spans) {
    json entry = {{"type", name_of(span.type)},
                  {"name", span.name},
                  {"start", rounded(span.start)},
                  {"end", rounded(span.end)}};
    if (span.outcome != Span::Outcome::kNone) {
      entry["outcome"] = kOutcomes[static_cast<size_t>(span.outcome)];
    }
    if (span.completed()) entry["code"] = span.code;
    if (!span.output.empty()) entry["output"] = span.output;
    if (!span.tail.empty()) entry["tail"] = span.tail;
    if (!span.container.empty()) entry["container"] = span.container;
    if (span.is_retried) entry["retried"] = true;
    write_effect(span.effect, entry);
    if (span.number > 0) {
      entry["number"] = span.number;
      entry["stream"] = fmt::format("{:016x}", span.stream);
    }
    write_milestone(span.began_at, entry, "began_at");
    write_milestone(span.ended_at, entry, "ended_at");
    document["spans"].push_back(std::move(entry));
  }
  for (const Violation& seen : timeline.violations) {
    document["violations"].push_back({{"time", rounded(seen.time)},
                                      {"name", seen.name},
                                      {"number", seen.number},
                                      {"message", seen.message},
                                      {"tail", seen.tail}});
  }
  write_json(join_path(timeline.folder, kTimelineFile), document);
}

RunRecord read_run(const std::string& folder) {
  RunRecord run{.folder = folder};
  read_json(join_path(folder, kRunFile), [&](const json& document) {
    if (const int version = document.at("version"); version > kRunFormatVersion) {
      throw Error(fmt::format("its format is version {}, which needs a newer assertcat", version));
    }
    run.seed = document.at("seed");
    run.command = document.at("command");
    run.arguments = document.value("arguments", run.arguments);
    run.start_folder = document.value("start_folder", "");
    document.at("commands").get_to(run.commands);
    run.images = document.value("images", run.images);
    run.is_one_timeline = document.value("only_timeline", false);
    run.variables = document.value("variables", run.variables);
    run.replayed_timeline = document.value("replayed_timeline", uint64_t{0});
    run.replayed_failures = document.value("replayed_failures", run.replayed_failures);
    run.state = from_name<RunRecord::State>("state", kStates, document.at("state"));
    run.error = document.value("error", "");
  });
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(kTimelinePrefix) &&
        exists(entry.path() / kTimelineFile)) {
      run.timelines.push_back(read_timeline(entry.path()));
    }
  }
  std::ranges::sort(run.timelines, {}, &TimelineRecord::number);
  return run;
}

}  // namespace assertcat::report
