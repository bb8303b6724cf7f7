#include "cli/scan/input.h"
#include "output/scan/walk_output.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

class WalkCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "walk",
                .summary = "Show which files the link rules select, and why others are ignored",
                .examples =
                    "  assertcat walk\n"
                    "  assertcat walk --root rootfs/ --format json",
                .unused = {"--verbose"}};
    input_.add_tree_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    input_.recognize_images();
    if (input_.paths.size() > 1) throw Error("`walk` shows one catalog at a time");
    const std::string catalog(input_.paths.empty() ? kDefaultCatalog : input_.paths.front());
    for (const Tree& tree : input_.open(context)) {
      walks_.push_back({tree.image, catalog,
                        walk(*tree.files, tree.absolute(catalog),
                             input_.scan_options(tree, context).walk, context.workers)});
    }
    context.progress.clear();
    if (context.options.format == "json") {
      print_walk_json(context.out.stream, walks_);
    } else {
      for (const NamedWalk& walked : walks_) print_walk_tree(context.out, walked);
    }
    return ExitCode::kDone;
  }

 private:
  Input input_;
  std::vector<NamedWalk> walks_;  // here, so that they are never freed
};

}  // namespace

std::unique_ptr<Command> make_walk_command() { return std::make_unique<WalkCommand>(); }

}  // namespace assertcat::cli
