#include "languages/cpp/clang/unit_state.h"

#include <fmt/core.h>
#include <llvm/ADT/SetVector.h>

#include "languages/cpp/text/raw_lexer.h"
#include "support/text.h"

namespace assertcat::cpp {

UnitState::UnitState(const Project& whole, const Job& task, const Depth& how_deep,
                     clang::DiagnosticConsumer& consumer)
    : project(whole),
      job(task),
      depth(how_deep),
      compiler(job.unit->configuration->dialect->language,
               *job.unit->configuration->dialect->target, consumer),
      reading{.wanted = depth} {}

const Inclusion* UnitState::inclusion_of(clang::FileID id) const {
  const auto found = id.isValid() ? inclusions_.find(id) : inclusions_.end();
  return found != inclusions_.end() ? &found->second : nullptr;
}

const Inclusion* UnitState::inclusion_at(clang::SourceLocation location) const {
  return inclusion_of(compiler.sources.getDecomposedExpansionLoc(location).first);
}

std::optional<Place> UnitState::place_of(clang::SourceLocation location) {
  const clang::SourceManager& sources = compiler.sources;
  // A call that was written inside another macro's arguments stands where it was written. A mere
  // name that was passed does not.
  for (const clang::SourceLocation written :
       {sources.getFileLoc(location), sources.getExpansionLoc(location)}) {
    const auto [id, offset] = sources.getDecomposedLoc(written);
    const Inclusion* inclusion = inclusion_of(id);
    if (inclusion == nullptr) continue;
    RawLexer lexer(inclusion->text.substr(offset), RawLexer::Directives::kNo);
    const std::string_view word = lexer.next().text;
    if (written != sources.getExpansionLoc(location) && !lexer.next().is('(')) {
      const clang::MacroInfo* macro =
          compiler.preprocessor.getMacroInfo(compiler.preprocessor.getIdentifierInfo(word));
      if (macro == nullptr || macro->isFunctionLike() || macro->getNumTokens() < 2) continue;
    }
    const File& file = *inclusion->file;
    if (!inclusion->is_searched || !job.reports_on(file)) break;
    const std::string_view text = inclusion->text;
    LineIndex& lines = line_indexes_.try_emplace(text.data(), text).first->second;
    return Place{&file,
                 lines.location_of(file.path, offset, offset + length_of_call(text.substr(offset))),
                 word};
  }
  return std::nullopt;
}

void UnitState::note_expansion(const clang::Token& name) {
  if (const Assumptions* assumed = conditions.on_macro(name.getIdentifierInfo()->getName())) {
    conditional_expansions_[name.getLocation()] = *assumed;
  }
}

Assumptions UnitState::assumptions_of_token(clang::SourceLocation location) const {
  const clang::SourceManager& sources = compiler.sources;
  Assumptions assumed;
  while (!conditional_expansions_.empty() && location.isMacroID()) {
    if (sources.isMacroArgExpansion(location)) {
      location = sources.getImmediateSpellingLoc(location);
    } else {
      location = sources.getImmediateExpansionRange(location).getBegin();
      assumed.add(conditional_expansions_.lookup(location));
    }
  }
  return assumed;
}

void UnitState::depend_on(const Assumptions& assumed, const File& file) {
  for (const llvm::StringRef name : assumed.names) dependencies_.insert({&file, name});
  if (assumed.missing_value.empty()) return;
  reading.wanted.all_includes = true;
  reading.sensitive.push_back(&file);
}

bool UnitState::report_missing_value(const Assumptions& assumed, const Place& place,
                                     std::string_view call) {
  depend_on(assumed, *place.file);
  if (assumed.missing_value.empty()) return false;
  const std::string_view name = assumed.missing_value;
  reading.provisional.push_back(
      {.location = place.location,
       .call = call,
       .reason =
           fmt::format("an #if needs the value of {}, which a missing header may define", name),
       .advice = fmt::format("pass -D{0}=VALUE, -U{0}, or -I for that header", name),
       .culprit = {.file = place.location.file}});
  return true;
}

void UnitState::observe(const Location& location, Observation::Type type, std::string detail) {
  reading.catalog.observations.push_back({location, type, std::move(detail)});
}

bool UnitState::leads_to_sdk(const clang::IdentifierInfo& name) const {
  llvm::SmallSetVector<const clang::IdentifierInfo*, 16> names;
  names.insert(&name);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view word = names[i]->getName();
    if (word.starts_with(kMarker) || (word == kRawFunction && sdk_included)) return true;
    const clang::MacroInfo* macro = compiler.preprocessor.getMacroInfo(names[i]);
    if (macro == nullptr) continue;
    for (const clang::Token& token : macro->tokens()) {
      if (token.is(clang::tok::identifier)) names.insert(token.getIdentifierInfo());
    }
  }
  return false;
}

bool UnitState::lacks_constants(std::string_view program) {
  llvm::StringSet<> words;
  for (const Inclusion& inclusion : llvm::make_second_range(inclusions_)) {
    if (inclusion.constants == nullptr) continue;
    if (words.empty()) for_each_word(program, [&](std::string_view word) { words.insert(word); });
    inclusion.constants->add_defined(words, reading.wanted.named_constants);
  }
  return reading.wanted.named_constants != depth.named_constants;
}

// Clang has an identifier for each name that it met, and for each that this unit's flags define.
void UnitState::note_met_flags() {
  for (const auto& entry : compiler.preprocessor.getIdentifierTable()) {
    const std::optional<MacroId> id = project.macros().id_of(entry.getKey());
    if (!id || !project.macros().is_flag(*id)) continue;
    const clang::MacroInfo* macro = compiler.preprocessor.getMacroInfo(entry.second);
    const bool is_idle = macro != nullptr && macro->isObjectLike() && !macro->isUsed() &&
                         entry.getKey() != "NDEBUG" && !entry.getKey().starts_with("_") &&
                         inclusion_at(macro->getDefinitionLoc()) == nullptr;
    if (!is_idle) reading.met_flags.push_back(*id);
  }
}

Reading UnitState::finish() {
  if (depth.all_includes) note_met_flags();
  for (const auto& [file, name] : dependencies_) {
    if (depth.system_headers || !project.system_may_define(name)) continue;
    reading.wanted.system_headers = true;
    reading.sensitive.push_back(file);
  }
  if (is_c()) {
    for (Site& site : reading.catalog.sites) site.language = &kCLanguage;
    for (UnresolvedSite& site : reading.catalog.unresolved) site.language = &kCLanguage;
    for (UnresolvedSite& site : reading.provisional) site.language = &kCLanguage;
  }
  return std::move(reading);
}

}  // namespace assertcat::cpp
