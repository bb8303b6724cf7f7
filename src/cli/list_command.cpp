#include <fmt/core.h>

#include "cli/input.h"
#include "render/list_output.h"

namespace assertcat::cli {
namespace {

class ListCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "list",
                .summary = "List every assertion, and the calls whose message cannot be known",
                .examples =
                    "  assertcat list src/\n"
                    "  assertcat list . -p build --format json"};
    input_.add_tree_options(usage);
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
    context.progress.clear();
    for (const std::string& note : catalog.notes) context.note(note);
    for (const Observation& seen : catalog.observations) {
      context.warn(fmt::format("{}: {}", to_string(seen.location), seen.detail));
    }
    if (context.options.format == "json") {
      print_list_json(context.out.stream, catalog);
    } else {
      print_list_table(context.out, catalog);
    }
    return ExitCode::kDone;
  }

 private:
  Input input_;
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace assertcat::cli
