#include <fmt/core.h>

#include "cli/input.h"
#include "manifest/manifest.h"

namespace assertcat::cli {
namespace {

class BuildCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "build",
                .summary = "Write the manifest that the runtime loads",
                .examples =
                    "  assertcat build -o /opt/antithesis/manifest\n"
                    "  assertcat build src/ -p build"};
    input_.add_tree_options(usage);
    usage.options.push_back({"-o,--output", "DIR", "Where to write", &output_});
    input_.add_scan_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    Catalog catalog;
    for (const Tree& tree : input_.open(context)) {
      catalog.append(scan(*tree.files, input_.catalog_in(tree), input_.scan_options(tree, context),
                          context.workers)
                         .catalog);
    }
    context.out.stream << write_manifest(output_, declarations_of(catalog.sites)) << '\n';
    return ExitCode::kDone;
  }

 private:
  Input input_;
  std::string output_ = "antithesis-manifest";
};

}  // namespace

std::unique_ptr<Command> make_build_command() { return std::make_unique<BuildCommand>(); }

}  // namespace assertcat::cli
