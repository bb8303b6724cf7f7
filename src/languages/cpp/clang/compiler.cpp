#include "languages/cpp/clang/compiler.h"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/PCHContainerOperations.h>
#include <fmt/core.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "languages/cpp/bounds.h"
#include "languages/cpp/clang/unit.h"
#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

const char* stack_position() { return static_cast<const char*>(__builtin_frame_address(0)); }

bool is_parameter(const clang::Token& token, const clang::MacroInfo& macro) {
  return token.is(clang::tok::identifier) && macro.getParameterNum(token.getIdentifierInfo()) >= 0;
}

// What Clang's driver asks of its front end, for the machine that Antithesis runs unless the flags
// name another. It is shown no file. Null if it cannot make sense of them.
std::unique_ptr<clang::CompilerInvocation> invocation_for(const DialectFlags& flags,
                                                          Dialect& dialect) {
  const std::string standard = "-std=" + flags.standard;
  std::vector<const char*> words = {"clang", "--no-default-config", "--target=x86_64-pc-linux-gnu",
                                    standard.c_str(),
                                    flags.language() == ReadAs::kC ? "unit.c" : "unit.cc"};
  for (const std::string& word : flags.processor) words.push_back(word.c_str());
  for (const std::string& word : flags.options) words.push_back(word.c_str());
  const auto diagnostics = llvm::makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
      new clang::DiagnosticIDs, new clang::DiagnosticOptions, new clang::IgnoringDiagConsumer);
  std::unique_ptr<clang::CompilerInvocation> invocation = clang::createInvocation(
      words, {.Diags = diagnostics,
              .VFS = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>(),
              .RecoverOnError = true});
  if (!invocation) return nullptr;
  dialect.target = clang::TargetInfo::CreateTargetInfo(*diagnostics, invocation->TargetOpts);
  if (!dialect.target) return nullptr;
  dialect.language = invocation->getLangOpts();
  dialect.target->adjust(*diagnostics, dialect.language);
  return invocation;
}

std::string mentioned_part(std::string_view predefines, const Project& project) {
  llvm::StringSet<> used_by_others;
  for_each_hash_line(predefines, [&](const Directive& line) {
    if (!project.may_mention(line.first_word())) return;
    for_each_word(line.rest, [&](std::string_view word) { used_by_others.insert(word); });
  });
  std::string text;
  for_each_hash_line(predefines, [&](const Directive& line) {
    const std::string_view name = line.first_word();
    if (line.keyword == "define" && (!name.starts_with("__") || used_by_others.contains(name))) {
      text += fmt::format("#define{}\n", line.rest);
    }
  });
  return text;
}

}  // namespace

std::shared_ptr<const Dialect> make_dialect(const DialectFlags& flags, const Project& project) {
  auto dialect = std::make_shared<Dialect>();
  auto invocation = invocation_for(flags, *dialect);
  if (!invocation)
    invocation = invocation_for({.standard = flags.standard, .options = flags.options}, *dialect);
  if (!invocation) invocation = invocation_for({.standard = flags.standard}, *dialect);
  clang::IgnoringDiagConsumer silence;
  Compiler compiler(dialect->language, *dialect->target, silence);
  clang::InitializePreprocessor(compiler.preprocessor, compiler.preprocessor.getPreprocessorOpts(),
                                clang::RawPCHContainerReader(), invocation->getFrontendOpts(),
                                invocation->getCodeGenOpts());
  dialect->predefines = compiler.preprocessor.getPredefines();
  dialect->few_predefines = mentioned_part(dialect->predefines, project);
  return dialect;
}

Compiler::Compiler(const clang::LangOptions& options, const clang::TargetInfo& target,
                   clang::DiagnosticConsumer& consumer)
    : language(options),
      diagnostics(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &consumer,
                  /*ShouldOwnClient=*/false),
      file_manager({}, llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()),
      sources(diagnostics, file_manager),
      headers(std::make_shared<clang::HeaderSearchOptions>(), sources, diagnostics, language,
              &target),
      preprocessor(std::make_shared<clang::PreprocessorOptions>(), diagnostics, language, sources,
                   headers, modules),
      stack_base_(stack_position()) {
  diagnostics.setFatalsAsError(true);
  preprocessor.Initialize(target);
  preprocessor.setPragmasEnabled(false);
  preprocessor.SetSuppressIncludeNotFoundError(true);
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    count_token(token);
    // It is the variable that Clang lexes into.
    if (stop_) skip_to_end(const_cast<clang::Token&>(token));
  });
}

clang::FileID Compiler::add_buffer(std::string_view text, std::string_view name,
                                   clang::SourceLocation included_at) {
  return sources.createFileID(llvm::MemoryBufferRef(text, name), clang::SrcMgr::C_User, 0, 0,
                              included_at);
}

void Compiler::load_builtins() {
  if (std::exchange(has_builtins_, true)) return;
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(), language);
}

void Compiler::stop(std::string limit) {
  if (stop_) return;
  const clang::PreprocessorLexer* lexer = preprocessor.getCurrentFileLexer();
  stop_ = {std::move(limit), lexer != nullptr ? lexer->getFileID() : clang::FileID()};
  for (const clang::MacroInfo* macro : multipliers_) drop_parameters(*macro);
}

// Calls that are under way go ahead, and would still copy their arguments to each use.
void Compiler::drop_parameters(const clang::MacroInfo& macro) {
  const llvm::ArrayRef<clang::Token> body = macro.tokens();
  const auto is_operator = [&](size_t index) {
    return index < body.size() &&
           body[index].isOneOf(clang::tok::hash, clang::tok::hashat, clang::tok::hashhash);
  };
  for (size_t index = 0; index < body.size(); ++index) {
    if (!is_parameter(body[index], macro) || is_operator(index - 1) || is_operator(index + 1))
      continue;
    const_cast<clang::Token&>(body[index]).setIdentifierInfo(preprocessor.getIdentifierInfo("@"));
  }
}

// Whatever Clang is in the middle of, be it an argument, a directive or a file, ends here, and it
// returns as it would from a file that was cut short.
void Compiler::skip_to_end(clang::Token& token) {
  preprocessor.SetMacroExpansionOnlyInDirectives();
  if (auto* lexer = static_cast<clang::Lexer*>(preprocessor.getCurrentFileLexer())) {
    lexer->seek(lexer->getBuffer().size(), /*IsAtStartOfLine=*/false);
  }
  if (std::exchange(skipping_, true)) return;
  while (!token.isOneOf(clang::tok::eof, clang::tok::eod)) preprocessor.Lex(token);
  skipping_ = false;
}

void Compiler::count_expansion(const clang::MacroInfo& macro, const clang::MacroArgs* arguments) {
  // Clang copies an argument to each of its uses before it shows us any of the copies.
  constexpr size_t kFreeUses = 16;
  if (macro.getNumTokens() > kFreeUses && macro.getNumParams() > 0) {
    const size_t uses = llvm::count_if(
        macro.tokens(), [&](const clang::Token& token) { return is_parameter(token, macro); });
    if (uses > kFreeUses) multipliers_.insert(&macro);
    call_fan_out_ = std::max(call_fan_out_, uses / kFreeUses);
  }
  const auto spells = [](const clang::Token& token) { return token.is(clang::tok::hash); };
  if (call_has_long_literal_ && llvm::any_of(macro.tokens(), spells)) {
    stop(fmt::format("a macro spells a literal that is longer than the limit of {} KiB",
                     kMaxSpelledLiteralBytes >> 10));
  }
  spend(1);
  if (!stop_) return;
  preprocessor.SetMacroExpansionOnlyInDirectives();
  // This call goes ahead, so it is left no arguments.
  for (unsigned index = arguments != nullptr ? arguments->getNumMacroArguments() : 0;
       index-- > 0;) {
    auto* token = const_cast<clang::Token*>(arguments->getUnexpArgument(index));
    for (; token->isNot(clang::tok::eof); ++token) token->setKind(clang::tok::eof);
  }
}

void Compiler::count_token(const clang::Token& token) {
  if (stop_) return;
  if (static_cast<size_t>(stack_base_ - stack_position() + 4096) > kMaxStackBytes) {
    stop(fmt::format("macros or brackets nest deeper than the limit of {} MiB of stack",
                     kMaxStackBytes >> 20));
  }
  if (!counts_tokens_ || token.is(clang::tok::eod)) return end_macro_call();
  call_has_long_literal_ |= token.isLiteral() && token.getLength() > kMaxSpelledLiteralBytes;
  if (token.getLocation().isFileID()) {
    if (++call_tokens_ * call_fan_out_ > kMaxTokensPerMacroCall) spend(0);
  } else {
    constexpr unsigned kBytesPerToken = 32;  // "#" and "##" can double a single token
    spend(token.isAnnotation() ? 1 : 1 + token.getLength() / kBytesPerToken);
  }
}

void Compiler::spend(size_t tokens) {
  if (stop_) return;
  call_tokens_ += tokens;
  unit_tokens_ += tokens;
  if (call_tokens_ * call_fan_out_ > kMaxTokensPerMacroCall) {
    stop(
        fmt::format("a macro call takes more than the limit of {} tokens", kMaxTokensPerMacroCall));
  }
  if (unit_tokens_ > kMaxMacroTokensPerUnit || sources.getNextLocalOffset() > kMaxUnitBytes) {
    stop(fmt::format("its macros expand past the limit of {} tokens or {} MiB",
                     kMaxMacroTokensPerUnit, kMaxUnitBytes >> 20));
  }
}

}  // namespace assertcat::cpp
