// What `run --compose` reads in the images of a project: its commands and its assertions.
#pragma once

#include <memory>

#include "cli/run_options.h"
#include "run/backends/context.h"
#include "trees/descriptor.h"

namespace assertcat::run::compose {
class Session;
}  // namespace assertcat::run::compose

namespace assertcat::cli {

class ComposeImages {
 public:
  // Fills in the templates, the services and the images of `options.settings`. Throws Error.
  ComposeImages(RunOptions& options, const Context& context);

  // Those that have anything of the platform's.
  [[nodiscard]] const std::vector<Tree>& trees() const { return trees_; }
  // Lets go of the images. What the run has in the engine lasts as long as the result.
  [[nodiscard]] run::MakeBackend start_backend(const run::RunFolder& folder) &&;

 private:
  std::shared_ptr<run::compose::Session> session_;
  std::vector<Descriptor> archives_;
  std::vector<Tree> trees_;
};

}  // namespace assertcat::cli
