// Findings for a pull request's comment or a job's summary.
#pragma once

#include <string_view>

#include <llvm/Support/raw_ostream.h>

#include "audit/finding.h"

namespace assertcat {

// At most the 65,536 characters that GitHub takes in a comment. All of the user's text stands in
// code spans and blocks, as elsewhere no escape keeps GitHub from making links and mentions.
// `verdict` is one line and `scope` several, both as plain text.
void print_findings_markdown(llvm::raw_ostream& out, const audit::Findings& findings,
                             std::string_view verdict, std::string_view scope);

}  // namespace assertcat
