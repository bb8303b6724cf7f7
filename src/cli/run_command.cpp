#include "cli/command.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

class Unbuilt : public Command {
 public:
  Usage usage() override { return {.name = "run", .summary = "Not built yet"}; }
  ExitCode run(Context& /*context*/) override { throw Error("this command is not built yet"); }
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<Unbuilt>(); }

}  // namespace assertcat::cli
