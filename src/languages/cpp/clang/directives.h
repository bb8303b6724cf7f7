// Follows a unit's directives: carries out its includes and pragmas, tracks what its conditions
// assume, and reports the sites that its conditions turn off.
#pragma once

#include <exception>

#include <clang/Lex/PPCallbacks.h>
#include <llvm/ADT/DenseSet.h>

#include "languages/cpp/clang/unit_state.h"
#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {

class Directives : public clang::PPCallbacks {
 public:
  Directives(UnitState& state, Inclusions& inclusions) : state_(state), inclusions_(inclusions) {}

  // Sets up the predefined macros and enters the unit's file.
  void start();
  // Of the file that is being read.
  [[nodiscard]] const Inclusion& current() const;
  // Of that file, or of the unit's own if it is text of the compiler's.
  [[nodiscard]] const Inclusion& inclusion_or_main(clang::FileID id) const;
  // What reading a header threw, which is kept from Clang's frames; null if nothing was.
  [[nodiscard]] std::exception_ptr failure() const { return failure_; }
  // An #if takes this name, which is no macro, for 0.
  void evaluate_undefined(const clang::IdentifierInfo& name);

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& keyword,
                          llvm::StringRef name, bool angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(clang::FileID, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID previous,
                        clang::SourceLocation) override;
  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange, const clang::MacroArgs* arguments) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override;
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition&,
                      const clang::MacroDirective*) override;
  void Defined(const clang::Token& name, const clang::MacroDefinition&,
               clang::SourceRange) override;
  void If(clang::SourceLocation location, clang::SourceRange, ConditionValueKind) override;
  void Ifdef(clang::SourceLocation location, const clang::Token& name,
             const clang::MacroDefinition&) override;
  void Ifndef(clang::SourceLocation location, const clang::Token& name,
              const clang::MacroDefinition& definition) override;
  void Elif(clang::SourceLocation location, clang::SourceRange, ConditionValueKind,
            clang::SourceLocation) override;
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void Elifdef(clang::SourceLocation location, const clang::Token& name,
               const clang::MacroDefinition&) override;
  void Elifndef(clang::SourceLocation location, const clang::Token& name,
                const clang::MacroDefinition& definition) override;
  void Endif(clang::SourceLocation location, clang::SourceLocation) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_keyword) override;

 private:
  [[nodiscard]] unsigned current_id() const;
  clang::FileID open(const Inclusion& inclusion, clang::SourceLocation included_at);
  void include(clang::SourceLocation hash, llvm::StringRef verb, HeaderName name, bool is_computed);
  void note_sdk_included();
  void answer_has_include(const clang::MacroArgs& arguments, bool next);
  void test(const clang::IdentifierInfo& name);
  [[nodiscard]] bool is_set_by_flag(std::string_view name) const;
  void skip_directive(const Directive& directive, const Assumptions& assumed);
  [[nodiscard]] bool is_stubbed_out(std::string_view name) const;
  [[nodiscard]] bool would_assert(std::string_view name, const RawLexer& after) const;
  void report_skipped(clang::SourceLocation location, std::string_view name,
                      const Assumptions& assumed);
  void report_stubbed_out(const clang::Token& name);
  void add_to_gate(const Assumptions& assumed);

  UnitState& state_;
  Inclusions& inclusions_;
  clang::SourceLocation last_endif_;
  std::exception_ptr failure_;
  bool header_missing_ = false;
  bool sdk_skipped_ = false;
  llvm::DenseSet<llvm::StringRef> skipped_wrappers_;
};

}  // namespace assertcat::cpp
