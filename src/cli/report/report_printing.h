// The end of both `report` and `run`.
#pragma once

#include "cli/command.h"
#include "report/report.h"

namespace assertcat::cli {

[[nodiscard]] std::vector<std::string> report_formats();

// Prints the report in the chosen format, with its warnings and notes on stderr.
ExitCode print_report(const Context& context, const report::Report& report);

}  // namespace assertcat::cli
