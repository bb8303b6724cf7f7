#include "cli/command.h"

#include "support/text.h"

namespace assertcat::cli {
namespace {

void print_line(const Context& context, Paint paint, std::string_view label,
                std::string_view text) {
  if (context.options.quiet) return;
  context.progress.clear();
  context.err.stream << context.err.paint(paint, label) << ": " << printable(text) << '\n';
}

}  // namespace

void Context::note(std::string_view text) const { print_line(*this, Paint::kBlue, "note", text); }

void Context::warn(std::string_view text) const {
  print_line(*this, Paint::kYellow, "warning", text);
}

}  // namespace assertcat::cli
