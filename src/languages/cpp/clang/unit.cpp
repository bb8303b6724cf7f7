#include "languages/cpp/clang/unit.h"

#include <clang/Basic/DiagnosticLex.h>

#include "languages/cpp/clang/calls.h"
#include "languages/cpp/clang/directives.h"
#include "support/text.h"

namespace assertcat::cpp {
namespace {

namespace diag = clang::diag;

// Clang tells of a few things only by a diagnostic. The rest are the compiler's business.
class Reader : public clang::DiagnosticConsumer {
 public:
  Reader(const Project& project, const Job& job, const Depth& depth)
      : inclusions_(project, job, depth), state_(project, job, depth, *this), calls_(state_) {
    auto directives = std::make_unique<Directives>(state_, inclusions_);
    directives_ = directives.get();
    state_.compiler.preprocessor.addPPCallbacks(std::move(directives));
    state_.compiler.diagnostics.setSeverity(diag::warn_pp_undef_identifier, diag::Severity::Warning,
                                            {});
  }

  Reading read() {
    Compiler& compiler = state_.compiler;
    directives_->start();
    clang::Token token;
    while (compiler.preprocessor.Lex(token), token.isNot(clang::tok::eof) && !compiler.stopped()) {
      if (token.getLocation().isFileID()) compiler.end_macro_call();
      if (!token.isAnnotation()) calls_.add(token);
    }
    if (directives_->failure()) std::rethrow_exception(directives_->failure());
    if (const auto& stop = compiler.stopped()) report(*stop);
    calls_.finish();
    return state_.finish();
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level, const clang::Diagnostic& info) override {
    if (state_.compiler.stopped()) return;
    switch (info.getID()) {
      case diag::warn_pp_undef_identifier:
        return directives_->evaluate_undefined(*info.getArgIdentifier(0));
      case diag::err_too_few_args_in_macro_invoc:
      case diag::err_too_many_args_in_macro_invoc:
        return calls_.expect_bad_call();
      case diag::err_unterm_macro_invoc:
        if (const std::optional<Place> place = state_.place_of(info.getLocation())) {
          state_.observe(place->location, Observation::Type::kSyntaxError,
                         "a macro call is never closed");
        }
        return;
      default:
        return;
    }
  }

 private:
  void report(const Compiler::Stop& stop) {
    const File& unit = *state_.job.unit->file;
    const File& culprit = *directives_->inclusion_or_main(stop.file).file;
    const bool in_header = &culprit != &unit;
    state_.observe({.file = unit.path}, Observation::Type::kUnreadable,
                   in_header ? stop.limit + ", in " + printable(culprit.path) : stop.limit);
  }

  Inclusions inclusions_;  // holds text that the compiler points into
  UnitState state_;
  Calls calls_;
  Directives* directives_;
};

}  // namespace

Reading read_once(const Project& project, const Job& job, const Depth& depth) {
  return Reader(project, job, depth).read();
}

Reading read_unit(const Project& project, const Job& job, Depth depth) {
  std::vector<const File*> sensitive;
  while (true) {
    Reading reading = read_once(project, job, depth);
    llvm::append_range(sensitive, reading.sensitive);
    Depth& wanted = reading.wanted;
    wanted.all_code |= wanted.constants;
    wanted.all_includes |= wanted.all_code || wanted.system_headers;
    if (wanted == depth) {
      reading.sensitive = std::move(sensitive);
      return reading;
    }
    depth = wanted;
  }
}

}  // namespace assertcat::cpp
