#include "cli/command.h"

#include "support/text.h"

namespace assertcat::cli {
namespace {

void print_line(const Context& context, Paint paint, std::string_view label,
                std::string_view text) {
  context.progress.clear();
  print_diagnostic(context.err, paint, label, text);
}

}  // namespace

void print_diagnostic(const Terminal& err, Paint paint, std::string_view label,
                      std::string_view text) {
  err.stream << err.paint(paint, label) << ": " << printable(text) << '\n';
}

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make : {make_audit_command, make_build_command, make_list_command,
                          make_walk_command, make_explain_command, make_register_command,
                          make_report_command, make_run_command, make_replay_command,
                          make_stop_faults_command, make_completion_command, make_help_command}) {
    commands.push_back(make());  // NOLINT(performance-inefficient-vector-operation)
  }
  return commands;
}

void Context::note(std::string_view text) const {
  if (!options.quiet) print_line(*this, Paint::kBlue, "note", text);
}

void Context::warn(std::string_view text) const {
  if (!options.quiet || options.strict) print_line(*this, Paint::kYellow, "warning", text);
}

void Context::error(std::string_view text) const { print_line(*this, Paint::kRed, "error", text); }

}  // namespace assertcat::cli
