#pragma once

#include "model/catalog.h"
#include "support/terminal.h"

namespace assertcat {

// The sites under the name of each file, then the unresolved ones and a count.
void print_list_table(const Terminal& out, const Catalog& catalog);

void print_list_json(llvm::raw_ostream& out, const Catalog& catalog);

}  // namespace assertcat
