// What `run --compose` reads in the images of a project: its commands and its assertions.
#pragma once

#include <map>
#include <memory>

#include "cli/run/run_options.h"
#include "run/backends/context.h"
#include "trees/descriptor.h"

namespace assertcat::run::compose {
class Session;
struct Container;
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
  struct Image {
    Descriptor archive{-1};
    std::shared_ptr<const FileSystem> files;  // null until a container needs them
    std::optional<ImageConfig> config;
    // By the mounts that bear on them, so that like containers are read once.
    std::map<std::map<std::string, std::string>, std::vector<TestTemplate>> templates;
  };

  [[nodiscard]] std::vector<TestTemplate> read(const run::compose::Container& container,
                                               Input input, const Context& context);

  std::shared_ptr<run::compose::Session> session_;
  std::map<std::string, Image> images_;  // by id
  std::vector<Tree> trees_;
};

}  // namespace assertcat::cli
