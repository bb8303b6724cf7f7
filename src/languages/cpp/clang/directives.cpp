#include "languages/cpp/clang/directives.h"

#include <clang/Lex/MacroArgs.h>
#include <fmt/core.h>

#include "support/text.h"
#include "trees/path.h"

namespace assertcat::cpp {
namespace {

namespace tok = clang::tok;
using clang::SourceLocation;
using Type = Observation::Type;

// Clang's own __has_include would ask its empty file system. Ours expands to a macro that
// answer_has_include() sets just before.
constexpr std::string_view kHasInclude = "__assertcat_has_include";
constexpr std::string_view kOwnPredefines = R"(
#ifdef __cplusplus
#define _GNU_SOURCE 1
#endif
#define __assertcat_has_include_0 0
#define __assertcat_has_include_1 1
#undef __has_include
#undef __has_include_next
#define __has_include(...) __assertcat_has_include
#define __has_include_next(...) __assertcat_has_include
)";

// Only a compiler defines these, so no missing header can.
bool names_other_platform(llvm::StringRef name) {
  return llvm::is_contained({"__cplusplus",
                             "__STDC_VERSION__",
                             "_WIN32",
                             "_WIN64",
                             "WIN32",
                             "_MSC_VER",
                             "_MSC_FULL_VER",
                             "_MSVC_LANG",
                             "__MINGW32__",
                             "__MINGW64__",
                             "__CYGWIN__",
                             "__APPLE__",
                             "__MACH__",
                             "__ANDROID__",
                             "__FreeBSD__",
                             "__NetBSD__",
                             "__OpenBSD__",
                             "__sun",
                             "_AIX",
                             "__EMSCRIPTEN__",
                             "__INTEL_COMPILER",
                             "__CUDACC__",
                             "__CUDA_ARCH__",
                             "__i386__",
                             "__arm__",
                             "__aarch64__",
                             "__powerpc64__",
                             "__riscv",
                             "__s390x__",
                             "__SANITIZE_ADDRESS__",
                             "__SANITIZE_THREAD__"},
                            name);
}

}  // namespace

void Directives::start() {
  const Configuration& configuration = *state_.job.unit->configuration;
  const Dialect& dialect = *configuration.dialect;
  std::string text = state_.depth.all_includes ? dialect.predefines : dialect.few_predefines;
  text += kOwnPredefines;
  for (const char* name : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    text += fmt::format("#undef {0}\n#define {0} \"{1}\"\n", name, kKnownOnlyToBuild);
  }
  for (const MacroFlag& flag : configuration.flags.macros) text += flag.directive();
  for (const std::string& name : configuration.flags.forced_includes) {
    text += fmt::format("#include \"{}\"\n", name);
  }
  header_missing_ = configuration.flags.incomplete;
  Compiler& compiler = state_.compiler;
  compiler.preprocessor.setPredefines(std::move(text));
  compiler.sources.setMainFileID(open(inclusions_.enter({state_.job.unit->file}, 0), {}));
  compiler.preprocessor.EnterMainSourceFile();
}

const Inclusion& Directives::current() const {
  const clang::PreprocessorLexer* lexer = state_.compiler.preprocessor.getCurrentFileLexer();
  return inclusion_or_main(lexer != nullptr ? lexer->getFileID() : clang::FileID());
}

const Inclusion& Directives::inclusion_or_main(clang::FileID id) const {
  const Inclusion* inclusion = state_.inclusion_of(id);
  return inclusion != nullptr ? *inclusion
                              : *state_.inclusion_of(state_.compiler.sources.getMainFileID());
}

unsigned Directives::current_id() const {
  return state_.compiler.preprocessor.getCurrentFileLexer()->getFileID().getHashValue();
}

clang::FileID Directives::open(const Inclusion& inclusion, SourceLocation included_at) {
  const std::string name = inclusion.depth == 0 && !state_.job.unit->spelling.empty()
                               ? std::string(state_.job.unit->spelling)
                               : join_path(kKnownOnlyToBuild, file_name_of(inclusion.file->path));
  const clang::FileID id = state_.compiler.add_buffer(inclusion.text, name, included_at);
  state_.add_inclusion(id, inclusion);
  if (inclusion.has_code) state_.reading.seen.push_back(inclusion.file);
  return id;
}

void Directives::InclusionDirective(SourceLocation hash, const clang::Token& keyword,
                                    llvm::StringRef name, bool angled,
                                    clang::CharSourceRange name_range, clang::OptionalFileEntryRef,
                                    llvm::StringRef, llvm::StringRef, const clang::Module*, bool,
                                    clang::SrcMgr::CharacteristicKind) {
  if (state_.compiler.stopped()) return;
  try {
    include(hash, keyword.getIdentifierInfo()->getName(), {name, angled},
            name_range.getBegin().isMacroID());
  } catch (...) {
    failure_ = std::current_exception();
    state_.compiler.stop("");
  }
}

void Directives::include(SourceLocation hash, llvm::StringRef verb, HeaderName name,
                         bool is_computed) {
  if (name.name == "cassert" || name.name == "assert.h")
    state_.assert_is_off = state_.compiler.preprocessor.isMacroDefined("NDEBUG");
  const Inclusion includer = current();
  const FoundHeader header = inclusions_.find(name, includer, verb == "include_next");
  if (header.file == nullptr || header.file->special) {
    header_missing_ |=
        !state_.project.node(*includer.file).system && !state_.project.node(*includer.file).is_sdk;
    if (header.file == nullptr) return;
    return state_.observe(
        {.file = includer.file->path}, Type::kUnreadable,
        fmt::format("it includes {}, which is a device, a pipe or a socket", in_quotes(name.name)));
  }
  const File& file = *header.file;
  state_.reading.includes_sdk_itself |= state_.project.node(file).is_sdk && includer.depth == 0;
  // No search of the bytes can tell where such an include leads.
  if (is_computed && !state_.project.node(file).system && !state_.project.node(file).is_sdk) {
    state_.reading.wanted.all_includes = state_.reading.wanted.all_files = true;
    state_.reading.wanted.all_code |=
        state_.project.node(file).reaches_sdk || state_.project.member(file).examined;
  }
  if (!state_.project.node(file).system && !state_.project.node(file).is_sdk &&
      state_.project.has_unindexed_assertions(file)) {
    state_.reading.wanted.all_code = state_.reading.wanted.all_files = true;
  }
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  if (inclusions_.can_skip(file)) {
    // An umbrella header has hundreds more, and Clang is slow to pass over one.
    if (auto* lexer = static_cast<clang::Lexer*>(preprocessor.getCurrentLexer());
        lexer != nullptr && lexer->getBuffer().data() == includer.text.data()) {
      const size_t offset = lexer->getCurrentBufferOffset();
      if (const size_t next = inclusions_.skip_includes(includer, offset); next != offset)
        lexer->seek(next, /*IsAtStartOfLine=*/true);
    }
    return;
  }
  const Outline& outline = state_.project.files().outline(file);
  if (outline.guard_covers_all && preprocessor.isMacroDefined(outline.guard)) return;
  if (verb == "import") inclusions_.mark_once(file);
  if (state_.project.node(file).is_sdk) note_sdk_included();
  const Inclusion inclusion = inclusions_.enter(header, includer.depth + 1);
  if (std::optional<std::string> limit = inclusions_.limit_passed(inclusion.depth)) {
    return state_.compiler.stop(std::move(*limit));
  }
  preprocessor.EnterSourceFile(open(inclusion, hash), nullptr, hash);
}

void Directives::note_sdk_included() {
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  state_.sdk_included = true;
  state_.reading.sdk_on = !preprocessor.isMacroDefined(kOffSwitch);
  if (const Assumptions* assumed = state_.conditions.on_macro(kOffSwitch)) add_to_gate(*assumed);
}

void Directives::add_to_gate(const Assumptions& assumed) {
  for (const llvm::StringRef name : assumed.names) {
    if (!names_other_platform(name)) state_.reading.gate.push_back(name.str());
  }
  state_.depend_on({.names = assumed.names}, *state_.job.unit->file);
}

void Directives::LexedFileChanged(clang::FileID, LexedFileChangeReason reason,
                                  clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                                  SourceLocation) {
  if (reason == LexedFileChangeReason::ExitFile)
    state_.conditions.leave_file(previous.getHashValue());
}

// Of Clang's own handlers, some read files and some crash or loop on purpose.
void Directives::PragmaDirective(SourceLocation, clang::PragmaIntroducerKind) {
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  const clang::PreprocessorLexer* lexer = preprocessor.getCurrentLexer();
  if (lexer == nullptr) return;
  clang::Token word;
  preprocessor.LexUnexpandedToken(word);
  if (word.is(tok::eod)) return;
  const llvm::StringRef name = word.is(tok::identifier) ? word.getIdentifierInfo()->getName() : "";
  if (name == "once") inclusions_.mark_once(*current().file);
  if (name == "push_macro") preprocessor.HandlePragmaPushMacro(word);
  if (name == "pop_macro") preprocessor.HandlePragmaPopMacro(word);
  if (word.isNot(tok::eod)) preprocessor.DiscardUntilEndOfDirective();
}

void Directives::MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                              clang::SourceRange, const clang::MacroArgs* arguments) {
  const clang::MacroInfo& macro = *definition.getMacroInfo();
  const llvm::StringRef word = name.getIdentifierInfo()->getName();
  state_.compiler.count_expansion(macro, arguments);
  if (state_.compiler.stopped()) return;
  if (word.starts_with("__")) {
    if (word.ends_with("_builtin")) state_.compiler.load_builtins();
    if (word == "__COUNTER__") ++state_.counter_uses;
    state_.reading.names_unit |= word == "__BASE_FILE__" || word == "__INCLUDE_LEVEL__";
    if (word.starts_with("__has_include") && arguments != nullptr && macro.getNumParams() > 0) {
      answer_has_include(*arguments, word.ends_with("next"));
    }
  }
  if (state_.compiler.preprocessor.isParsingIfOrElifDirective()) {
    test(*name.getIdentifierInfo());
    return;
  }
  state_.note_expansion(name);
  if (is_stubbed_out(word) && !state_.leads_to_sdk(*name.getIdentifierInfo()))
    report_stubbed_out(name);
}

void Directives::answer_has_include(const clang::MacroArgs& arguments, bool next) {
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  const clang::Token* first = arguments.getUnexpArgument(0);
  llvm::ArrayRef<clang::Token> tokens(first, clang::MacroArgs::getArgLength(first));
  if (tokens.size() == 1 && first->is(tok::identifier)) {
    if (clang::MacroInfo* macro = preprocessor.getMacroInfo(first->getIdentifierInfo())) {
      macro->setIsUsed(true);
      tokens = macro->tokens();
    }
  }
  std::string header;
  for (const clang::Token& token : tokens) header += preprocessor.getSpelling(token);
  if (!header.empty()) header.pop_back();
  // Any compiler that builds the SDK has the headers that it needs, though this tree may not.
  const bool found =
      header.size() > 1 && (header[0] == '<' || header[0] == '"') &&
      (llvm::is_contained(includes_of(state_.is_c() ? Sdk::kC : Sdk::kCpp), header.substr(1)) ||
       inclusions_.find(HeaderName(header), current(), next).file != nullptr);
  clang::MacroInfo* answer = preprocessor.getMacroInfo(
      preprocessor.getIdentifierInfo(fmt::format("{}_{:d}", kHasInclude, found)));
  if (answer == nullptr) return;
  preprocessor.appendDefMacroDirective(preprocessor.getIdentifierInfo(kHasInclude), answer);
}

void Directives::MacroDefined(const clang::Token& name, const clang::MacroDirective*) {
  const Inclusion* inclusion = state_.inclusion_at(name.getLocation());
  if (inclusion == nullptr || state_.project.node(*inclusion->file).system ||
      state_.project.node(*inclusion->file).is_sdk)
    return;
  state_.conditions.define(name.getIdentifierInfo()->getName(), current_id());
}

void Directives::MacroUndefined(const clang::Token& name, const clang::MacroDefinition&,
                                const clang::MacroDirective*) {
  MacroDefined(name, nullptr);
}

void Directives::test(const clang::IdentifierInfo& name) {
  const File& file = *current().file;
  const llvm::StringRef word = name.getName();
  clang::MacroInfo* macro = state_.compiler.preprocessor.getMacroInfo(&name);
  if (macro != nullptr) macro->setIsUsed(true);  // which #elifdef does not note
  if (state_.project.node(file).system ||
      word == llvm::StringRef(state_.project.files().outline(file).guard))
    return;
  if (macro == nullptr ? !names_other_platform(word) : is_set_by_flag(word)) {
    state_.conditions.test_unknown(word);
  } else {
    state_.conditions.test_macro(word);
  }
}

bool Directives::is_set_by_flag(std::string_view name) const {
  return llvm::any_of(state_.job.unit->configuration->flags.macros, [&](const MacroFlag& flag) {
    return flag.text.starts_with(name) && flag.name() == name;
  });
}

void Directives::evaluate_undefined(const clang::IdentifierInfo& name) {
  test(name);
  const llvm::StringRef word = name.getName();
  // Where includes are skipped, we cannot yet say that none is missing.
  if ((header_missing_ || !state_.depth.all_includes) &&
      !state_.project.node(*current().file).system && !name.hadMacroDefinition() &&
      !names_other_platform(word) && !is_set_by_flag(word)) {
    state_.conditions.test_missing_value(word);
  }
}

void Directives::Defined(const clang::Token& name, const clang::MacroDefinition&,
                         clang::SourceRange) {
  test(*name.getIdentifierInfo());
}

void Directives::If(SourceLocation, clang::SourceRange, ConditionValueKind) {
  state_.conditions.open_group(current_id());
}

void Directives::Ifdef(SourceLocation, const clang::Token& name, const clang::MacroDefinition&) {
  test(*name.getIdentifierInfo());
  state_.conditions.open_group(current_id());
}

void Directives::Ifndef(SourceLocation location, const clang::Token& name,
                        const clang::MacroDefinition& definition) {
  Ifdef(location, name, definition);
}

void Directives::Elif(SourceLocation location, clang::SourceRange, ConditionValueKind,
                      SourceLocation) {
  state_.conditions.add_branch(state_.compiler.sources.getFileOffset(location));
}

void Directives::Elifdef(SourceLocation location, const clang::Token& name,
                         const clang::MacroDefinition&) {
  test(*name.getIdentifierInfo());
  state_.conditions.add_branch(state_.compiler.sources.getFileOffset(location));
}

void Directives::Elifndef(SourceLocation location, const clang::Token& name,
                          const clang::MacroDefinition& definition) {
  Elifdef(location, name, definition);
}

void Directives::Endif(SourceLocation location, SourceLocation) {
  last_endif_ = location;
  state_.conditions.close_group();
}

void Directives::SourceRangeSkipped(clang::SourceRange range, SourceLocation last_keyword) {
  if (state_.compiler.stopped()) return;
  const clang::SourceManager& sources = state_.compiler.sources;
  const auto [id, begin] = sources.getDecomposedLoc(range.getBegin());
  const Inclusion* inclusion = state_.inclusion_of(id);
  if (inclusion == nullptr || state_.project.node(*inclusion->file).system ||
      state_.project.node(*inclusion->file).is_sdk)
    return;
  const std::string_view text =
      inclusion->text.substr(begin, sources.getFileOffset(range.getEnd()) - begin);
  RawLexer lexer(text);
  while (const RawToken token = lexer.next()) {
    const unsigned offset = token.text.data() - text.data();
    const auto assumed = [&] {
      return state_.conditions.on_skipped(last_keyword == last_endif_, begin + offset);
    };
    if (token.is_directive()) {
      const Directive directive(token.text);
      if (directive.includes() || directive.keyword == "define" || directive.keyword == "undef") {
        skip_directive(directive, assumed());
      }
    } else if (token.is_word() && would_assert(token.text, lexer)) {
      report_skipped(range.getBegin().getLocWithOffset(offset), token.text, assumed());
    }
  }
}

void Directives::skip_directive(const Directive& directive, const Assumptions& assumed) {
  if (directive.includes()) {
    if (directive.header().size() < 2) return;
    const File* header = inclusions_.find(HeaderName(directive.header()), current(), false).file;
    if (header == nullptr || state_.project.node(*header).system) return;
    state_.depend_on({.names = assumed.names}, *state_.job.unit->file);
    if (!state_.project.node(*header).is_sdk && !state_.project.node(*header).names_sdk) {
      if (!state_.project.node(*header).reaches_sdk) return;
      for (const llvm::StringRef name : assumed.names)
        state_.reading.far_gate.push_back(name.str());
      return;
    }
    // A header that serves both languages keeps the C++ SDK from C.
    sdk_skipped_ |= !state_.is_c() || state_.project.node(*header).reaches_c_sdk;
    add_to_gate(assumed);
    return;
  }
  if (directive.first_word().empty()) return;
  if (names_sdk_header(directive.rest)) add_to_gate(assumed);
  const llvm::StringRef name =
      state_.compiler.preprocessor.getIdentifierInfo(directive.first_word())->getName();
  const MacroIndex& macros = state_.project.macros();
  state_.conditions.skip_definition(name, assumed);
  if (macros.call_behind(name).empty()) return;
  for_each_word(directive.rest, [&](std::string_view word) {
    if (llvm::StringRef(word) != name && !macros.call_behind(word).empty()) {
      skipped_wrappers_.insert(name);
    }
  });
}

// With other flags it would be the SDK's, or a wrapper.
bool Directives::is_stubbed_out(std::string_view name) const {
  if (!state_.sdk_included && !sdk_skipped_) return false;
  return skipped_wrappers_.contains(name) ||
         (!state_.sdk_included && assertion_named(name) != nullptr);
}

bool Directives::would_assert(std::string_view name, const RawLexer& after) const {
  const MacroIndex& macros = state_.project.macros();
  if (macros.call_behind(name).empty() || !state_.project.node(*state_.job.unit->file).reaches_sdk)
    return false;
  clang::Preprocessor& preprocessor = state_.compiler.preprocessor;
  const clang::IdentifierInfo& identifier = *preprocessor.getIdentifierInfo(name);
  const clang::MacroInfo* macro = preprocessor.getMacroInfo(&identifier);
  const bool stands_alone = macro != nullptr && macro->isObjectLike() && macro->getNumTokens() > 1;
  if (!stands_alone && !after.peek().is('(')) return false;
  if (state_.leads_to_sdk(identifier) || is_stubbed_out(name)) return true;
  // The branch may also hold the include that defines it.
  return (macro == nullptr || (sdk_skipped_ && !state_.sdk_included)) &&
         !state_.project.declares(name) &&
         (assertion_named(name) != nullptr || macros.public_wrappers().contains(name));
}

void Directives::report_skipped(SourceLocation location, std::string_view name,
                                const Assumptions& assumed) {
  const std::optional<Place> place = state_.place_of(location);
  if (!place ||
      state_.report_missing_value(assumed, *place, state_.project.macros().call_behind(name))) {
    return;
  }
  state_.observe(place->location, Type::kInactiveSite,
                 fmt::format("{} is in a branch that is not taken", printable(name)));
  if (sdk_skipped_ && !state_.sdk_included) state_.reading.switched_off.push_back(place->location);
}

void Directives::report_stubbed_out(const clang::Token& name) {
  const llvm::StringRef word = name.getIdentifierInfo()->getName();
  const std::optional<Place> place = state_.place_of(name.getLocation());
  if (!place) return;
  Assumptions assumed = state_.conditions.here();
  if (const Assumptions* own = state_.conditions.on_macro(word)) assumed.add(*own);
  if (state_.sdk_included) {
    if (state_.report_missing_value(assumed, *place, state_.project.macros().call_behind(word)))
      return;
    state_.observe(place->location, Type::kInactiveSite,
                   fmt::format("{} asserts only by a definition in a branch that is not taken",
                               printable(word)));
    return;
  }
  const std::vector<std::string>& gate = state_.reading.gate;
  state_.observe(place->location, Type::kSdkCompiledOut,
                 gate.empty() ? "the SDK's header is included in a branch that is not taken"
                              : fmt::format("the SDK's header is included under a condition on {}, "
                                            "which these flags do not meet",
                                            printable(gate.front())));
}

}  // namespace assertcat::cpp
