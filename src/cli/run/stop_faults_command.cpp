#include "cli/command.h"
#include "run/backends/common/quiet_requests.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

class StopFaultsCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "stop-faults",
            .summary = "Pause the faults of a run; its commands call it as $ANTITHESIS_STOP_FAULTS",
            .examples = "  \"$ANTITHESIS_STOP_FAULTS\" 30",
            .formats = {"text"},
            .options = {{"SECONDS", "", "For how long", &arguments_},
                        {"--run", "ADDRESS", "Which run; $ANTITHESIS_STOP_FAULTS fills it in",
                         &address_}},
            .unused = {"--exclude", "--jobs", "--color", "--quiet", "--verbose"}};
  }

  ExitCode run(Context& /*context*/) override {
    if (address_.empty()) {
      throw Error(
          "no run was named; a command or service of `assertcat run` calls this as "
          "\"$ANTITHESIS_STOP_FAULTS\" SECONDS");
    }
    if (arguments_.size() != 1) {
      throw Error("give one argument, the seconds for which faults stop, such as 30 or 0.5");
    }
    run::request_quiet(address_, arguments_.front());
    return ExitCode::kDone;
  }

 private:
  std::vector<std::string> arguments_;
  std::string address_;
};

}  // namespace

std::unique_ptr<Command> make_stop_faults_command() {
  return std::make_unique<StopFaultsCommand>();
}

}  // namespace assertcat::cli
