// Findings for other programs. Nothing is folded.
#pragma once

#include <string_view>

#include <llvm/Support/raw_ostream.h>

#include "audit/finding.h"

namespace llvm::json {
class OStream;
}

namespace assertcat {

// The key "findings" of an object that is being written.
void write_findings(llvm::json::OStream& json, const audit::Findings& findings);

// SARIF 2.1.0. `scope`, unless empty, says what was judged and what was not.
void print_findings_sarif(llvm::raw_ostream& out, const audit::Findings& findings,
                          std::string_view tool_version, std::string_view scope);

// Workflow commands, which GitHub Actions shows as annotations.
void print_findings_github(llvm::raw_ostream& out, const audit::Findings& findings);

}  // namespace assertcat
