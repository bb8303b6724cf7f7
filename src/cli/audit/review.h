// `audit --since` and `--staged`: audits two states of a Git repository, each with its own
// assertcat.toml, and keeps what is new in the second.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/audit/audit_options.h"
#include "cli/scan/analysis.h"
#include "trees/git/repository.h"

namespace assertcat::cli {

struct Comparison {
  std::string revision;  // as the user named it
  std::string commit;    // empty before the first
  size_t older_findings = 0;
};

class Review {
 public:
  // Throws Error.
  Review(const AuditOptions& options, const Context& context);

  // Of the second state.
  [[nodiscard]] Analysis& analysis() { return *analysis_; }
  [[nodiscard]] const Context& context() const { return now_.context; }

  [[nodiscard]] const audit::Findings& findings() const { return findings_; }
  [[nodiscard]] const Comparison& comparison() const { return comparison_; }
  // What could not be compared.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct State {
    State(AuditOptions given, const Context& outer);
    State(const State&) = delete;

    // Throws Error, and then changes nothing, if its settings are faulty.
    void take_own_settings();

    AuditOptions options;
    CommonOptions common;
    Context context;
    Tree tree;
  };

  [[nodiscard]] git::Entries earlier_files(const git::Repository& repository) const;
  // Sets the baseline too.
  [[nodiscard]] audit::Findings audit_earlier(State& before, const git::Repository& repository);
  void leave_out_ignored(const git::Repository& repository);

  State now_;
  std::optional<Analysis> analysis_;
  audit::Findings findings_;
  Comparison comparison_;
  std::vector<std::string> notes_;
};

}  // namespace assertcat::cli
