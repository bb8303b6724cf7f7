#include "run/process/subprocess.h"

#include <malloc.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "run/process/process_tree.h"
#include "run/system.h"

namespace assertcat::run {
namespace {

// noexcept: unwinding here would run the destructors of the process that we were copied from.
[[noreturn]] void work_and_exit(const char* name, llvm::function_ref<void(const Parent&)> work,
                                const Parent& parent) noexcept {
  become_subreaper(name);
  // Each start of a command copies our page tables, and the scan may have left many. After one of
  // 40,000 assertions, this lets 16% more commands start in a second.
  malloc_trim(0);
  try {
    work(parent);
  } catch (const std::exception& error) {
    parent.send(Message::Type::kError, error.what());
  }
  parent.send(Message::Type::kDone);
  _exit(0);
}

}  // namespace

bool Parent::is_interrupted() const { return is_readable(line_) || is_readable(signals_); }

void Parent::send(Message::Type type, const std::string& text) const {
  send_message(line_, static_cast<char>(type) + text,
               type == Message::Type::kProgress ? MSG_DONTWAIT : 0);
}

Subprocess::Subprocess(const char* name, const Descriptor& signals,
                       llvm::function_ref<void(const Parent&)> work) {
  auto [ours, theirs] = message_pair();
  process_ = fork_child();
  if (process_ == 0) {
    ours = Descriptor();
    work_and_exit(name, work, Parent(theirs, signals));
  }
  line_ = std::move(ours);
}

std::optional<Message> Subprocess::receive() const {
  const std::string bytes = receive_message(line_);
  if (!bytes.empty()) return Message{static_cast<Message::Type>(bytes[0]), bytes.substr(1)};
  waitpid(process_, nullptr, 0);
  return std::nullopt;
}

void Subprocess::interrupt() const { shutdown(line_.get(), SHUT_WR); }

}  // namespace assertcat::run
