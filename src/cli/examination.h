// What list, build, audit and run share: they survey trees, apply rules and print the findings.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "audit/audit.h"
#include "cli/input.h"

namespace assertcat::cli {

class Examination {
 public:
  // Opens and surveys the input. With no `template_folders`, an audit takes the default one, unless
  // it is of a plain folder.
  Examination(const Input& input, audit::Purpose purpose, const Context& context,
              std::span<const std::string> template_folders = {});

  [[nodiscard]] audit::Facts& facts() { return facts_; }
  [[nodiscard]] audit::Findings apply(const audit::Rules& rules) const;

  // To stderr: the choices that the front ends made, and the sites in branches not taken.
  void print_notes() const;

  // Moves the catalogs out of the facts, into one.
  [[nodiscard]] Catalog take_catalog();

 private:
  const Context& context_;
  std::vector<Tree> trees_;
  std::deque<ReadMonitor> monitors_;
  std::vector<audit::Subject> subjects_;
  audit::Facts facts_;
};

// The rules whose findings mean that a catalog lacks assertions which nobody can name.
[[nodiscard]] audit::Rules gap_rules();

// For the findings that do not stop the command.
void lower_to_warnings(audit::Findings& findings);

// As text; only the errors after -q.
void print_findings(const Context& context, const Terminal& terminal, audit::Findings findings);

}  // namespace assertcat::cli
