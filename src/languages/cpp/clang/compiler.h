// One Clang preprocessor and what it stands on. A CompilerInstance would cost more
// to set up than most units cost to read.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/ModuleLoader.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace assertcat::cpp {

struct Dialect {
  clang::LangOptions language;
  llvm::IntrusiveRefCntPtr<clang::TargetInfo> target;
  std::string predefines;
  // Those that the project mentions. With all of them, 1,000 small units take 98 ms, not 53.
  std::string few_predefines;
};

// Pragmas do nothing in it, and it finds no file. Clang is built without exceptions, so
// nothing may be thrown through it: past a limit it is shown the end of its input instead.
class Compiler {
 public:
  struct Stop {
    std::string limit;   // a clause that names it
    clang::FileID file;  // that was being read
  };

  Compiler(const clang::LangOptions& options, const clang::TargetInfo& target,
           clang::DiagnosticConsumer& consumer);

  // `text` is followed by a NUL, and outlives this object.
  clang::FileID add_buffer(std::string_view text, std::string_view name,
                           clang::SourceLocation included_at = {});
  // Does nothing a second time.
  void load_builtins();

  // Does nothing a second time. What Clang reports from then on means nothing.
  void stop(std::string limit);
  [[nodiscard]] const std::optional<Stop>& stopped() const { return stop_; }

  // For text that has no macros left in it.
  void limit_only_the_stack() { counts_tokens_ = false; }
  void count_expansion(const clang::MacroInfo& macro, const clang::MacroArgs* arguments);
  // A token of the user's own has come out, so no macro call is under way.
  void end_macro_call() {
    call_tokens_ = 0;
    call_fan_out_ = 1;
    call_has_long_literal_ = false;
  }

  clang::LangOptions language;
  clang::DiagnosticsEngine diagnostics;
  clang::FileManager file_manager;
  clang::SourceManager sources;
  clang::HeaderSearch headers;
  clang::TrivialModuleLoader modules;
  clang::Preprocessor preprocessor;

 private:
  void count_token(const clang::Token& token);
  void skip_to_end(clang::Token& token);
  void drop_parameters(const clang::MacroInfo& macro);
  void spend(size_t tokens);

  const char* stack_base_;
  llvm::SmallPtrSet<const clang::MacroInfo*, 4> multipliers_;  // use their parameters often
  size_t call_tokens_ = 0;
  size_t call_fan_out_ = 1;
  bool call_has_long_literal_ = false;
  size_t unit_tokens_ = 0;
  bool counts_tokens_ = true;
  bool has_builtins_ = false;
  std::optional<Stop> stop_;
  bool skipping_ = false;
};

}  // namespace assertcat::cpp
