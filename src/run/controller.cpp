#include "run/controller.h"

#include <poll.h>

#include <map>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include "run/process/process_tree.h"
#include "run/timeline_process.h"
#include "support/text.h"

namespace assertcat::run {
namespace {

using enum Message::Type;

struct Running {
  Subprocess process;
  bool is_data_unwanted = false;
  bool is_given_up = false;
  bool is_done = false;
};

class Controller {
 public:
  Controller(const Job& job, const Parent& parent)
      : job_(job), parent_(parent), settings_(job.settings), next_(settings_.first_timeline) {}

  std::string run() {
    do {
      try {
        wait();
        while (!is_ending() && running_.size() < settings_.jobs && start_next()) {
        }
      } catch (const std::exception& error) {
        fail(error.what());
      }
    } while (!running_.empty());
    // What a timeline's process left when someone killed it.
    kill_and_reap_descendants();
    return error_;
  }

 private:
  [[nodiscard]] bool is_ending() const { return !error_.empty() || parent_.is_interrupted(); }

  void fail(const std::string& error) {
    if (error_.empty()) error_ = error;
  }

  bool start_next() {
    if (again_.empty() && next_ == settings_.first_timeline + settings_.timelines) return false;
    const uint64_t number = again_.empty() ? next_++ : again_.extract(again_.begin()).value();
    Subprocess process("run-timeline", parent_.signals(), [&](const Parent& parent) {
      // Held open here, the others' lines would outlast the controller.
      running_.clear();
      run_and_record(job_, settings_, number, parent);
    });
    running_.emplace(number, Running{std::move(process)});
    return true;
  }

  void wait() {
    if (running_.empty()) return;
    std::vector<pollfd> watched;
    watched.reserve(running_.size() + 2);
    for (const auto& [number, each] : running_)
      watched.push_back({each.process.line().get(), POLLIN});
    if (is_ending()) {
      for (const auto& [number, each] : running_) each.process.interrupt();
    } else {
      for (const int other : parent_.interrupts()) watched.push_back({other, POLLIN});
    }
    poll(watched.data(), watched.size(), -1);
    auto events = watched.begin();
    for (auto& [number, each] : llvm::make_early_inc_range(running_)) {
      if (events++->revents == 0) continue;
      const std::optional<Message> message = each.process.receive();
      message ? take(number, each, *message) : finish(number);
    }
  }

  void take(uint64_t number, Running& timeline, const Message& message) {
    switch (message.type) {
      case kProgress:
        if (number == running_.begin()->first) show_progress(message.text);
        return;
      case kNote:
      case kSummary:
        return parent_.send(message.type, message.text);
      case kReady:
        // One that began earlier knows less.
        settings_.ready = std::max(settings_.ready, static_cast<Ready>(std::stoi(message.text)));
        return;
      case kDataIsUnwanted:
        timeline.is_data_unwanted = true;
        return;
      case kSharesFile:
        return go_one_at_a_time(message.text);
      case kRefusesVoidstar:
        return go_without_voidstar(message.text);
      case kGivenUp:
        timeline.is_given_up = true;
        return;
      case kError:
        return fail(message.text);
      case kDone:
        timeline.is_done = true;
        return;
    }
  }

  void show_progress(const std::string& text) const {
    const size_t others = running_.size() - 1;
    parent_.show_progress(
        others == 0 ? text : fmt::format("{}  (+{})", text, counted(others, "timeline")));
  }

  // Those that run are guarded, and may go on.
  void go_one_at_a_time(const std::string& reason) {
    if (!std::exchange(settings_.guards_files, false)) return;
    parent_.send(kNote, fmt::format("timelines run one at a time, as {}; if that "
                                    "does no harm, give -j {}",
                                    reason, std::exchange(settings_.jobs, 1)));
  }

  void go_without_voidstar(const std::string& name) {
    if (std::exchange(settings_.voidstar, Voidstar::kNone) == Voidstar::kNone) return;
    parent_.send(kNote,
                 fmt::format("the seed does not reach the SDKs' random numbers: {} cannot "
                             "work with libvoidstar.so, so its timeline is run again without",
                             name));
  }

  void finish(uint64_t number) {
    const Running timeline = std::move(running_.extract(number).mapped());
    if (!timeline.is_done) {
      fail(fmt::format("the process that ran timeline {} was killed", number));
    } else if (timeline.is_given_up) {
      job_.folder.remove_timeline(number);
      again_.insert(number);
    } else if (timeline.is_data_unwanted) {
      job_.folder.remove_data(number);
    }
  }

  const Job& job_;
  const Parent& parent_;
  Settings settings_;  // with what the timelines so far have shown
  uint64_t next_;
  std::set<uint64_t> again_;
  std::map<uint64_t, Running> running_;
  std::string error_;
};

}  // namespace

std::string control_timelines(const Job& job, const Parent& parent) {
  return Controller(job, parent).run();
}

}  // namespace assertcat::run
