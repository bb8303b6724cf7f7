// The controller, and below it each timeline, is a copy of this program in a session of its own. It
// takes the end of the line to its parent as the order to stop, so Ctrl-C and a kill -9 of the
// parent end the same way: every process is killed, every record is kept, and the folder is
// completed.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "trees/descriptor.h"

namespace assertcat::run {

// What such a copy tells its parent.
struct Message {
  enum class Type : char {
    kProgress,
    kNote,
    kSummary,  // of a timeline that has ended
    kReady,    // what later timelines should wait for
    kDataIsUnwanted,
    kSharesFile,
    kRefusesVoidstar,
    kGivenUp,  // to be run again
    kError,
    kDone,  // the last, unless it is killed
  };

  Type type = Type::kDone;
  std::string text;
};

// The parent, as the copy sees it.
class Parent {
 public:
  Parent(const Descriptor& line, const Descriptor& signals) : line_(line), signals_(signals) {}

  [[nodiscard]] const Descriptor& signals() const { return signals_; }
  // The run is to end once any of these is readable.
  [[nodiscard]] std::vector<int> interrupts() const { return {line_.get(), signals_.get()}; }
  [[nodiscard]] bool is_interrupted() const;
  void send(Message::Type type, const std::string& text = {}) const;
  void show_progress(const std::string& text) const { send(Message::Type::kProgress, text); }

 private:
  const Descriptor& line_;
  const Descriptor& signals_;
};

// The copy, as its parent sees it.
class Subprocess {
 public:
  // Calls `work` in a new subreaper with one thread; what it throws becomes a kError. `signals` is
  // that of Interrupts. Throws Error.
  Subprocess(const char* name, const Descriptor& signals,
             llvm::function_ref<void(const Parent&)> work);

  [[nodiscard]] const Descriptor& line() const { return line_; }
  // Waits for one. Gives nothing once the copy has ended, and reaps it.
  [[nodiscard]] std::optional<Message> receive() const;
  void interrupt() const;

 private:
  pid_t process_ = -1;
  Descriptor line_;
};

}  // namespace assertcat::run
