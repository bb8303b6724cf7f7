#include "languages/go/go.h"

#include "languages/go/program/program.h"
#include "languages/go/sites/sites.h"

namespace assertcat::go {
namespace {

Catalog extract(const Sources& sources, const Workers& workers) {
  if (sources.own.empty()) return {};
  Catalog catalog;
  Program program(sources, workers, catalog);
  run_on_deep_stack([&] { find_sites(program, kLanguage.spellings, workers, catalog); });
  return catalog;
}

}  // namespace

const Language kLanguage{.name = "go",
                         .title = "Go",
                         .endings = ".go",
                         .form = Language::Form::kBuilt,
                         .declarer = Language::Declarer::kInstrumentor,
                         .spellings = Spellings(Spellings::Case::kPascal),
                         .platform_tool = "instrumentor",
                         .extract = extract};

}  // namespace assertcat::go
