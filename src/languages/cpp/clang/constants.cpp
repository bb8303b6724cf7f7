#include "languages/cpp/clang/constants.h"

#include <set>

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Builtins.h>
#include <clang/Parse/ParseAST.h>
#include <fmt/core.h>
#include <llvm/Support/CrashRecoveryContext.h>

#include "languages/cpp/clang/compiler.h"
#include "languages/cpp/clang/skeleton.h"
#include "languages/cpp/text/raw_lexer.h"

namespace assertcat::cpp {
namespace {

// Naming a specialization records it, so no walk of the AST is needed to find the answers. Sema
// sees no system header, so the types that sizes and indexes have are declared here.
constexpr std::string_view kPrelude = R"(
template <decltype(sizeof 0) N> struct __text {
  char bytes[N];
  constexpr __text(const char (&from)[N]) { for (auto i = N; i-- > 0;) bytes[i] = from[i]; }
};
template <int, __text> struct __answer;
using size_t = decltype(sizeof 0);
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long;
using int32_t = int;
using int64_t = long;
namespace std {
using ::size_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::int32_t, ::int64_t;
}
)";

std::string text_of(const clang::APValue& bytes) {
  std::string text;
  for (unsigned i = 0; i < bytes.getArrayInitializedElts(); ++i) {
    const clang::APValue& byte = bytes.getArrayInitializedElt(i);
    if (!byte.isInt()) break;
    text += static_cast<char>(byte.getInt().getExtValue());
  }
  return text;
}

std::map<size_t, std::string> answers_in(clang::ASTContext& context) {
  std::map<size_t, std::string> answers;
  const auto* answer = context.getTranslationUnitDecl()
                           ->lookup(&context.Idents.get("__answer"))
                           .find_first<clang::ClassTemplateDecl>();
  if (answer == nullptr) return answers;
  for (const clang::ClassTemplateSpecializationDecl* instance : answer->specializations()) {
    const clang::TemplateArgumentList& arguments = instance->getTemplateArgs();
    if (arguments[1].getKind() != clang::TemplateArgument::Declaration) continue;
    if (const auto* text = dyn_cast<clang::TemplateParamObjectDecl>(arguments[1].getAsDecl())) {
      answers[arguments[0].getAsIntegral().getZExtValue()] =
          text_of(text->getValue().getStructField(0));
    }
  }
  return answers;
}

class ErrorOffsets : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    if (level >= clang::DiagnosticsEngine::Error && info.getLocation().isValid()) {
      offsets.insert(info.getSourceManager().getFileOffset(info.getLocation()));
    }
  }

  std::set<size_t> offsets;
};

// Makes the chosen functions no constant expressions. Gives false if none is chosen.
bool trap_functions(std::string& program,
                    llvm::function_ref<bool(size_t start, size_t end)> choose) {
  std::string mended;
  size_t copied = 0;
  for (size_t start = program.find(kBodyStart); start != std::string::npos;) {
    const size_t end = program.find(kBodyEnd, start);
    if (end == std::string::npos) break;
    if (choose(start, end + kBodyEnd.size() + 1)) {
      mended.append(program, copied, start - copied).append("__builtin_trap();");
      copied = end;
    }
    start = program.find(kBodyStart, end);
  }
  if (copied == 0) return false;
  program = mended.append(program, copied);
  return true;
}

// Others, such as strlen, mean nothing without a declaration, and those are not kept.
bool may_use_builtins(std::string_view program) {
  bool uses = false;
  for_each_word(program, [&](std::string_view word) {
    uses |= word.starts_with("__") && !word.starts_with("__asks") &&
            !llvm::is_contained({"__text", "__answer", "__not_known", "__builtin_trap"}, word);
  });
  return uses;
}

std::map<size_t, std::string> parse(const std::string& program, const Dialect& dialect,
                                    ErrorOffsets& errors) {
  clang::LangOptions language = dialect.language;
  language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = language.CPlusPlus20 = true;
  language.SpellChecking = false;  // it would put a like name in place of a missing one
  language.AccessControl = false;
  Compiler compiler(language, *dialect.target, errors);
  compiler.diagnostics.setIgnoreAllWarnings(true);
  // Loading them all takes longer than the rest of a small program.
  if (may_use_builtins(program)) compiler.load_builtins();
  clang::IdentifierTable& names = compiler.preprocessor.getIdentifierTable();
  names.get("__builtin_trap").setBuiltinID(clang::Builtin::BI__builtin_trap);
  // Sema calls it by itself, to assign an array member.
  names.get("__builtin_memcpy").setBuiltinID(clang::Builtin::BI__builtin_memcpy);
  compiler.limit_only_the_stack();
  compiler.sources.setMainFileID(compiler.add_buffer(program, "<constants>"));
  clang::Preprocessor& preprocessor = compiler.preprocessor;
  clang::ASTContext context(compiler.language, compiler.sources, preprocessor.getIdentifierTable(),
                            preprocessor.getSelectorTable(), preprocessor.getBuiltinInfo(),
                            clang::TU_Complete);
  context.InitBuiltinTypes(*dialect.target);
  clang::ASTConsumer consumer;
  clang::ParseAST(preprocessor, &consumer, context);
  return compiler.stopped() ? std::map<size_t, std::string>() : answers_in(context);
}

// Sema drops a statement with an error, and would evaluate the rest of its function to a wrong
// value. Few messages need any function, so the first try is without them all.
std::map<size_t, std::string> parse_until_sound(std::string program, size_t count,
                                                const Dialect& dialect) {
  constexpr int kMostRounds = 8;
  ErrorOffsets errors;
  std::string plain = program;
  const bool has_functions = trap_functions(plain, [](size_t, size_t) { return true; });
  std::map<size_t, std::string> answers = parse(plain, dialect, errors);
  if (!has_functions || answers.size() == count) return answers;
  const auto has_error = [&](size_t start, size_t end) {
    return errors.offsets.lower_bound(start) != errors.offsets.upper_bound(end);
  };
  for (int round = 0; round < kMostRounds; ++round) {
    errors.offsets.clear();
    std::map<size_t, std::string> more = parse(program, dialect, errors);
    if (!trap_functions(program, has_error)) return more;
  }
  return answers;
}

}  // namespace

std::string question_for(size_t number, std::string_view expression) {
  return fmt::format("static_assert(sizeof(::__answer<{}, ::__text({})>*));\n", number, expression);
}

std::map<size_t, std::string> answer_questions(std::string_view program, size_t count,
                                               const Dialect& dialect) {
  std::map<size_t, std::string> answers;
  // Sema is known to crash now and then on code with errors, which is what missing headers make.
  llvm::CrashRecoveryContext::Enable();
  llvm::CrashRecoveryContext().RunSafely(
      [&] { answers = parse_until_sound(std::string(kPrelude).append(program), count, dialect); });
  return answers;
}

}  // namespace assertcat::cpp
