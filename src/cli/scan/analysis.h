// What list, build, audit and run share: they analyze trees, apply rules and print the findings.
#pragma once

#include <string>
#include <vector>

#include "audit/audit.h"
#include "cli/scan/input.h"
#include "project/checkout/checkout.h"

namespace assertcat::cli {

class Analysis {
 public:
  // Opens the input's trees, and analyzes each.
  Analysis(const Input& input, Extent extent, const Context& context,
           std::span<const std::string> template_folders = {});
  // For `audit`: a folder of the host is analyzed as a checkout, if it is one. The trees may be
  // another state of the input's.
  Analysis(std::vector<Tree> trees, const Input& input, const Context& context,
           std::span<const std::string> template_folders,
           ShippedMessages messages = ShippedMessages::kNeeded);
  // Of the input's catalog in a tree that is open already, and that outlives this.
  Analysis(const Tree& tree, const Input& input, Extent extent, const Context& context);
  // Of test templates alone, as they would run on the host.
  Analysis(std::span<const std::string> template_folders, const Context& context);

  [[nodiscard]] audit::Facts& facts() { return facts_; }
  // Null unless Dockerfiles, compose files or templates were found.
  [[nodiscard]] const Checkout* checkout() const;
  [[nodiscard]] audit::Findings apply(const audit::Rules& rules) const;
  // The same, but findings with one culprit are not yet merged.
  [[nodiscard]] audit::Findings find_each(const audit::Rules& rules) const;

  // To stderr: the choices that the front ends made, and the places that could not be read.
  void print_notes() const;
  // For a command that does not apply the rule inactive-site.
  void note_inactive_sites() const;

  // Moves the catalogs out of the facts, into one.
  [[nodiscard]] Catalog take_catalog();

 private:
  [[nodiscard]] Scope scope_of(const Input& input, const Tree& tree, Extent extent,
                               std::span<const std::string> template_folders) const;

  const Context& context_;
  std::vector<Tree> trees_;
  std::shared_ptr<const Checkout> checkout_;
  audit::Facts facts_;
};

// The real path of the deepest folder that holds all these. Throws Error if one is missing.
[[nodiscard]] std::string common_folder(const Tree& tree, std::span<const std::string> paths);

// The rules whose findings mean that a catalog lacks assertions which nobody can name.
[[nodiscard]] audit::Rules gap_rules();

// For the findings that do not stop the command.
void lower_to_warnings(audit::Findings& findings);

// As text for that terminal; after -q, only those that fail the command.
[[nodiscard]] std::string render_findings(const Context& context, const Terminal& terminal,
                                          audit::Findings findings);
// To stderr.
void print_findings(const Context& context, audit::Findings findings);

}  // namespace assertcat::cli
