#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include "audit/dockerfile_lines.h"
#include "cli/scan/manifest_checks.h"
#include "manifest/waivers.h"
#include "output/scan/build_output.h"
#include "output/scan/findings_text.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cli {
namespace {

namespace host = llvm::sys::fs;

std::string real_path_of(const std::string& path) {
  llvm::SmallString<256> real;
  return host::real_path(path, real) ? path : std::string(real);
}

// The folder as a program in the image would name it.
std::string path_at_run_time(const std::string& folder, const std::string& root) {
  std::string real = real_path_of(folder);
  if (root.empty()) return real;
  const std::string real_root = real_path_of(root);
  if (real_root == "/" || !is_within(real, real_root)) return real;
  return real == real_root ? "/" : real.substr(real_root.size());
}

void note_sites_left_out(const Context& context, const Catalog& catalog) {
  for (const Site& site : catalog.sites) {
    if (site.in_manifest()) continue;
    context.note(fmt::format("{}: {} is left out: {}", to_string(site.location),
                             in_quotes(site.message), describe(site.left_out)));
  }
}

// False if some waiver matches nothing.
bool tell_of_waivers(const Context& context, std::span<const Declaration> declarations) {
  std::vector<std::string_view> messages;
  messages.reserve(declarations.size());
  for (const Declaration& declaration : declarations) {
    messages.emplace_back(declaration.message);
    if (declaration.waiver.empty()) continue;
    context.note(fmt::format("{}: {} is waived: {}", to_string(declaration.location),
                             in_quotes(declaration.message), declaration.waiver));
  }
  const std::vector<std::string> warnings = unused_waivers(context.options.waivers, messages);
  for (const std::string& warning : warnings) context.warn(warning);
  return warnings.empty();
}

class BuildCommand : public Command {
 public:
  Usage usage() override {
    Usage usage{.name = "build",
                .summary = "Write the manifest that the runtime loads",
                .examples =
                    "  assertcat build -o /antithesis-manifest\n"
                    "  assertcat build src/ -p build"};
    input_.add_tree_options(usage);
    usage.options.push_back(
        {"-o,--output", "DIR",
         fmt::format("Where to write (default: ${}, else ./antithesis-manifest)",
                     kManifestVariable),
         &output_});
    checks_.add_options(usage);
    input_.add_scan_options(usage);
    return usage;
  }

  ExitCode run(Context& context) override {
    input_.recognize_images();
    Analysis& analysis = analysis_.emplace(input_, Extent::kLinksAndTemplates, context);
    BuildResult result{.findings = checks_.find_faults(analysis)};
    const bool has_faults = any_fails(result.findings, checks_.strict);
    print_findings(context, result.findings);

    analysis.print_notes();
    analysis.note_inactive_sites();

    const Catalog& catalog = catalog_ = analysis.take_catalog();
    if (context.options.verbose) note_sites_left_out(context, catalog);
    const std::vector<Declaration>& declarations = declarations_ =
        with_waivers(declarations_of(catalog.sites), context.options.waivers);
    const bool are_waivers_used = tell_of_waivers(context, declarations);
    const bool fails = has_faults || (checks_.strict && !are_waivers_used);
    result.waived = std::ranges::count_if(
        declarations, [](const Declaration& each) { return !each.waiver.empty(); });
    result.count(catalog, declarations.size() - result.waived);
    if (fails && !checks_.keep_going) {
      context.error(
          fmt::format("no manifest was written, because of {}; --keep-going writes what there is",
                      has_faults ? summarize(result.findings) : "an unused waiver"));
    } else {
      write(context, declarations, result);
    }
    if (context.options.format == "json") {
      print_build_json(context.out.stream, result);
    } else if (!result.manifest.empty()) {
      // The summary is the result, and the advice after it a note.
      if (context.options.quiet) result.dockerfile_lines.clear();
      print_build_summary(context.out, result);
    }
    return fails ? ExitCode::kInputAtFault : ExitCode::kDone;
  }

 private:
  void write(const Context& context, std::span<const Declaration> declarations,
             BuildResult& result) const {
    const std::string variable = variable_in(context.environment, kManifestVariable);
    const std::string folder = !output_.empty()    ? output_
                               : !variable.empty() ? variable
                                                   : "antithesis-manifest";
    result.manifest = write_manifest(folder, declarations);
    result.dockerfile_lines = audit::lines_to_register(path_at_run_time(folder, input_.root));
    if (output_.empty() && !variable.empty()) {
      context.note(
          fmt::format("{} is for local runs; in an image, leave it to the platform and "
                      "give -o",
                      kManifestVariable));
    }
  }

  Input input_;
  std::string output_;
  ManifestChecks checks_;
  // Members, so that no time goes to freeing them.
  std::optional<Analysis> analysis_;
  Catalog catalog_;
  std::vector<Declaration> declarations_;
};

}  // namespace

std::unique_ptr<Command> make_build_command() { return std::make_unique<BuildCommand>(); }

}  // namespace assertcat::cli
