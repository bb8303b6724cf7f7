// A report in each of its formats.
#pragma once

#include "report/report.h"
#include "support/terminal.h"

namespace assertcat::report {

// Without the warnings and notes, which the other formats include.
void print_text(const Terminal& out, const Report& report);
// One property, as print_text() shows a failure.
void print_in_full(const Terminal& out, const Property& property);
void print_json(llvm::raw_ostream& out, const Report& report);
void print_junit(llvm::raw_ostream& out, const Report& report);
// One page that loads nothing else.
void print_html(llvm::raw_ostream& out, const Report& report);

}  // namespace assertcat::report
