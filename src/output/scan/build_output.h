#pragma once

#include <string>

#include "audit/finding.h"
#include "support/terminal.h"

namespace assertcat {

struct BuildResult {
  audit::Findings findings;
  std::string manifest;                       // the file; empty if it was not written
  std::vector<std::string> dockerfile_lines;  // that register it
  size_t properties = 0;
  size_t sites = 0;  // those that are not left out
  size_t files = 0;
  size_t unresolved = 0;
  size_t waived = 0;
  size_t left_out = 0;
  size_t inactive = 0;
  size_t not_read = 0;  // files

  void count(const Catalog& catalog, size_t declarations);
};

void print_build_summary(const Terminal& out, const BuildResult& result);
void print_build_json(llvm::raw_ostream& out, const BuildResult& result);

}  // namespace assertcat
