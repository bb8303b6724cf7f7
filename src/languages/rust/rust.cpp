#include "languages/rust/rust.h"

#include <fmt/core.h>

#include "languages/rust/cargo/features.h"
#include "languages/rust/cargo/precept.h"
#include "languages/rust/crates/crates.h"
#include "languages/rust/crates/procedural.h"
#include "languages/rust/sites/sites.h"
#include "support/text.h"
#include "trees/path.h"

namespace assertcat::rust {
namespace {

// It is not cut, since it is broken.
bool may_assert(const File& file, const Suspects& asserting) {
  if (file.is_in_crate && (file.may_declare_modules || file.is_utf16)) return true;
  for (StringRef rest = file.excerpt.text; !file.names_sdk && !rest.empty();) {
    const StringRef word = first_word(rest);
    if (asserting.contains(word)) return true;
    rest = rest.substr(word.size() + 1);
  }
  return file.names_sdk;
}

void report_broken_files(Program& program) {
  using enum Observation::Type;
  for (auto& [path, file] : program.files.all()) {
    if (file.source == nullptr ||
        (file.package != nullptr && file.package->is_downloaded && !file.is_in_crate))
      continue;
    std::vector<Observation>& observations = program.catalog.observations;
    if (!file.read_error.empty()) {
      observations.push_back({{.file = file.source->path}, kUnreadable, file.read_error});
    } else if (const auto& error = file.lexed.error; error && may_assert(file, program.asserting)) {
      observations.push_back(
          {file.location_of(StringRef(file.excerpt.text).substr(error->offset, 0)),
           error->is_past_limit ? kUnreadable : kSyntaxError, error->reason});
    }
  }
}

void report_broken_manifests(Program& program, Packages& packages) {
  const auto report = [&](const std::string& path, int line, const std::string& error) {
    const auto source = std::ranges::find(program.sources.others, path, &SourceFile::real_path);
    program.catalog.observations.push_back(
        {{.file = source != program.sources.others.end() ? source->path : path, .line = line},
         Observation::Type::kUnreadable,
         error});
  };
  for (const Package& package : packages.all()) {
    if (package.error.empty() || !program.files.matters(&package)) continue;
    report(join_path(package.folder, "Cargo.toml"), package.error_line, package.error);
  }
  for (const auto& [path, error, line] : packages.broken_configs()) report(path, line, error);
}

// Without its feature `full`, the SDK's macros declare and check nothing.
void report_sdk_turned_off(Program& program, const Package& sdk) {
  Catalog& catalog = program.catalog;
  const auto site = std::ranges::find_if(catalog.sites, &Site::in_manifest);
  if (site == catalog.sites.end() || !sdk.is_built || sdk.enabled.contains("full")) return;
  if (program.sources.build.features.empty()) {
    catalog.notes.emplace_back(
        "the Rust SDK's feature `full` is off by default, and is taken to be on; give --features "
        "as the build does");
  } else {
    catalog.observations.push_back({site->location, Observation::Type::kSdkCompiledOut,
                                    "no feature that is on turns on antithesis_sdk/full"});
  }
}

// Tells the files of the words that turned out to matter, such as a macro that a macro defines.
void want_new_words(Program& program, const Expander& expander) {
  std::vector<const Crate*> asserting;
  asserting.reserve(expander.sdk_calls().size());
  for (const SdkCall& each : expander.sdk_calls()) {
    asserting.push_back(each.call.context.scope->crate);
  }
  for (const StringRef name : settle_links(program, asserting)) program.files.want(name);
  for (const StringRef name : program.asserting.names()) program.files.want(name);
  for (const StringRef name : program.wanted.names()) program.files.want(name);
}

// Nothing if it finds that the files were cut down too far.
std::optional<Catalog> read_crates(Program& program, Packages& packages, const Workers& workers) {
  Expander expander(program);
  collect_crates(program, packages,
                 [&](std::vector<Call> calls) { expander.expand_all(std::move(calls)); });
  want_new_words(program, expander);
  if (program.files.is_any_stale()) return std::nullopt;
  link_crates(program);
  add_sites(program, expander, workers);
  if (program.files.is_any_stale()) return std::nullopt;  // by a type that a message names
  program.catalog.normalize();

  report_procedural_macros(program);
  report_broken_files(program);
  report_broken_manifests(program, packages);
  report_sdk_turned_off(program, packages.sdk());
  return std::move(program.catalog);
}

Catalog read_program(const Sources& sources, Cfg& cfg, const Workers& workers) {
  constexpr int kMaxTriesWithExcerpts = 3;
  Packages packages(sources, workers);
  const std::vector<std::string> unknown = select_features(packages, sources.build.features, cfg);
  Suspects asserting = asserting_names(kLanguage.spellings, sources.build);
  if (mark_users_of_precept(packages)) {
    for (const DescribedWrapper& macro : precept_macros()) asserting.add(macro.name);
  }
  Files files(sources, packages, asserting, workers);
  std::optional<Catalog> catalog;
  for (int tries = 0; !catalog; ++tries) {
    if (tries == kMaxTriesWithExcerpts) files.want_everything();
    files.reload_stale();
    Program program{.sources = sources,
                    .spellings = kLanguage.spellings,
                    .files = files,
                    .cfg = cfg,
                    .asserting = asserting,
                    .wanted = files.wanted()};
    catalog = read_crates(program, packages, workers);
  }
  for (const std::string& name : unknown) {
    catalog->notes.push_back(
        fmt::format("no Cargo.toml has the feature {} that --features names", in_quotes(name)));
  }
  return std::move(*catalog);
}

Catalog extract(const Sources& sources, const Workers& workers) {
  Cfg cfg(sources);
  Catalog catalog;
  if (!sources.own.empty())
    run_on_deep_stack([&] { catalog = read_program(sources, cfg, workers); });
  return catalog;
}

}  // namespace

const Language kLanguage{.name = "rust",
                         .title = "Rust",
                         .endings = ".rs",
                         .form = Language::Form::kBuilt,
                         .declarer = Language::Declarer::kProgram,
                         .spellings = Spellings(Spellings::Case::kSnake, "assert_"),
                         .advice = "use a literal, a `const`, or `concat!` of literals",
                         .extract = extract};

}  // namespace assertcat::rust
