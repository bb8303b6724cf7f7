#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <optional>

#include "cli/arguments/arguments.h"
#include "cli/guarded_stream.h"
#include "cli/replay/replay_command.h"
#include "run/backends/compose/guest.h"
#include "support/exhaustion.h"

namespace assertcat::cli {
namespace {

Environment read_environment() {
  Environment environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto [name, value] = llvm::StringRef(*variable).split('=');
    environment.try_emplace(name.str(), value.str());
  }
  return environment;
}

bool is_capable_terminal(const llvm::raw_ostream& stream, const Environment& environment) {
  return stream.is_displayed() && variable_in(environment, "TERM") != "dumb";
}

Terminal terminal_for(llvm::raw_ostream& stream, const CommonOptions& options,
                      const Environment& environment) {
  const bool suits = is_capable_terminal(stream, environment) && !environment.contains("NO_COLOR");
  return {stream, options.color == "always" || (options.color == "auto" && suits)};
}

ExitCode run_program(std::span<const char* const> arguments,
                     std::span<const std::unique_ptr<Command>> commands, llvm::raw_fd_ostream& out,
                     llvm::raw_fd_ostream& err) {
  const Environment environment = read_environment();
  CommonOptions options;
  try {
    if (arguments.size() > 1 && arguments[1] == run::compose::kGuestCommand) {
      return static_cast<ExitCode>(run::compose::run_as_guest(arguments.subspan(2)));
    }
    Command* command = parse_arguments(arguments, commands, options, out);
    if (command == nullptr) return ExitCode::kDone;
    Progress progress(is_capable_terminal(err, environment) && !options.quiet ? &err : nullptr);
    std::optional<GuardedStream> guarded_out;
    if (options.format == "text") guarded_out.emplace(out);
    GuardedStream guarded_err(err);
    Context context{terminal_for(guarded_out ? static_cast<llvm::raw_ostream&>(*guarded_out) : out,
                                 options, environment),
                    terminal_for(guarded_err, options, environment),
                    environment,
                    options,
                    progress,
                    Workers(options.jobs, &progress)};
    return command->run(context);
  } catch (const std::exception& error) {
    print_diagnostic(terminal_for(err, options, environment), Paint::kRed, "error", error.what());
    const bool is_replay = arguments.size() > 1 && std::string_view(arguments[1]) == "replay";
    return is_replay ? replay_error_code(environment) : ExitCode::kCouldNotRun;
  }
}

}  // namespace
}  // namespace assertcat::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only out of memory
  using namespace assertcat::cli;
  assertcat::exit_on_exhaustion(static_cast<int>(ExitCode::kCouldNotRun));
  // By default the heap grows, and shrinks again, in steps that each cost a system call. This
  // saves 5% of a build of 2,000 tiny files.
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  mallopt(M_MMAP_THRESHOLD, 2 << 20);
  const std::vector<std::unique_ptr<Command>> commands = make_commands();
  llvm::raw_fd_ostream out(STDOUT_FILENO, /*shouldClose=*/false);
  llvm::raw_fd_ostream err(STDERR_FILENO, /*shouldClose=*/false, /*unbuffered=*/true);
  out.SetBufferSize(size_t{64} << 10);
  ExitCode code = run_program({argv, argv + argc}, commands, out, err);
  out.flush();
  if (out.has_error()) {
    err << "error: cannot write to standard output: " << out.error().message() << '\n';
    code = ExitCode::kCouldNotRun;
  }
  // Unlike a return, this does not free what the commands hold, which can be millions of strings.
  std::exit(static_cast<int>(code));
}
