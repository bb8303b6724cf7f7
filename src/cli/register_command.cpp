#include <unistd.h>

#include <csignal>
#include <new>

#include <fmt/core.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>

#include "cli/command.h"
#include "manifest/append.h"
#include "manifest/wire.h"
#include "support/error.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

constexpr std::string_view kOutputVariable = "ANTITHESIS_OUTPUT_DIR";

// The command inherits what is ignored, so the signal gets its old meaning back.
class IgnoredSignal {
 public:
  explicit IgnoredSignal(int number) : number_(number), before_(std::signal(number, SIG_IGN)) {}
  IgnoredSignal(const IgnoredSignal&) = delete;
  ~IgnoredSignal() { std::signal(number_, before_); }

 private:
  int number_;
  sighandler_t before_;
};

[[noreturn]] void become(std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  throw Error(fmt::format("cannot run {}: {}", command[0], llvm::sys::StrError()));
}

class RegisterCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "register",
            .summary = "Declare a manifest's assertions to the platform, then become a command",
            .examples =
                "  assertcat register /antithesis-manifest -- ./server --port 80\n"
                "  ANTITHESIS_OUTPUT_DIR=out assertcat register antithesis-manifest",
            .formats = {"text"},
            .options =
                {
                    {.names = "MANIFEST",
                     .help = "The folder that `build` wrote, or its file",
                     .target = &manifest_,
                     .required = true},
                    {"COMMAND", "", "After --: the program to run, and its arguments", &command_},
                },
            .trailing = &command_,
            .unused = {"--exclude", "--jobs", "--verbose"}};
  }

  ExitCode run(Context& context) override {
    if (command_.empty()) {
      if (!declare(context)) {
        context.note(fmt::format("nothing was declared, as {} is not set", kOutputVariable));
      }
      return ExitCode::kDone;
    }
    declare_come_what_may(context);
    become(command_);
  }

 private:
  // False where there is no platform to hear it.
  bool declare(const Context& context) const {
    const std::string folder = variable_in(context.environment, kOutputVariable);
    if (folder.empty()) return false;
    if (llvm::sys::fs::file_status file; !command_.empty() &&
                                         !llvm::sys::fs::status(manifest_, file) &&
                                         llvm::sys::fs::is_other(file)) {
      throw Error(fmt::format("{} is a pipe or a device, which may never end", manifest_));
    }
    std::vector<Declaration> declarations = read_manifest(manifest_);
    std::erase_if(declarations, [](const Declaration& each) { return !each.waiver.empty(); });
    append_lines(join_path(folder, "sdk.jsonl"), format_wire_records(declarations));
    return true;
  }

  void declare_come_what_may(const Context& context) const {
    const IgnoredSignal closed_pipe(SIGPIPE);
    std::set_new_handler(nullptr);  // so that a lack of memory is thrown
    try {
      declare(context);
    } catch (const std::exception& error) {
      print_diagnostic(context.err, Paint::kRed, "assertcat register",
                       fmt::format("{}; starting the command all the same", error.what()));
    }
  }

  std::string manifest_;
  std::vector<std::string> command_;
};

}  // namespace

std::unique_ptr<Command> make_register_command() { return std::make_unique<RegisterCommand>(); }

}  // namespace assertcat::cli
