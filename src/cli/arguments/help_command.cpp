#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "cli/arguments/manual.h"
#include "cli/version.h"
#include "support/error.h"

namespace assertcat::cli {
namespace {

// Left alone, roff takes some characters for requests and prints others as ones that no shell
// reads.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      case '`':
        escaped += "\\(ga";
        break;
      case '.':
        escaped += escaped.empty() || escaped.back() == '\n' ? "\\&." : ".";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

std::string synopsis(const Usage& usage) {
  std::string text = fmt::format("\\fBassertcat {}\\fR [\\fIOPTIONS\\fR]", roff(usage.name));
  for (const Option& option : usage.options) {
    if (!is_positional(option)) continue;
    const std::string name =
        fmt::format("\\fI{}\\fR{}", roff(option.names), is_repeatable(option) ? "..." : "");
    const bool trails = option.target == Option::Target(usage.trailing);
    text += option.required ? ' ' + name : fmt::format(" [{}{}]", trails ? "\\-\\- " : "", name);
  }
  return text;
}

void print_command(llvm::raw_ostream& out, const Usage& usage) {
  out << fmt::format(".SS {}\n{}\n.PP\n{}.\n", roff(usage.name), synopsis(usage),
                     roff(usage.summary));
  for (const Option& option : usage.options) {
    std::vector<std::string> names;
    for (const std::string_view name : spellings_of(option))
      names.push_back(fmt::format("\\fB{}\\fR", roff(name)));
    out << fmt::format(".TP\n{} \\fI{}\\fR\n{}.\n", llvm::join(names, ", "),
                       roff(value_label(option)), roff(option.help));
  }
  const auto [examples, remark] = llvm::StringRef(usage.examples).split("\n\n");
  out << fmt::format(".PP\nExamples:\n.EX\n{}\n.EE\n", roff(examples));
  if (!remark.empty()) out << ".PP\n" << roff(remark) << '\n';
}

void print_man_page(llvm::raw_ostream& out, const Manual& manual) {
  out << fmt::format(R"(.TH ASSERTCAT 1 "" "assertcat {}" "User Commands"
.nh
.ad l
.SH NAME
assertcat \- {}
.SH SYNOPSIS
\fBassertcat\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.br
\fBassertcat\fR [\fICOMMAND\fR] \fB\-h\fR|\fB\-\-help\fR
.br
\fBassertcat\fR \fB\-V\fR|\fB\-\-version\fR
.SH EXAMPLES
.EX
{}
.EE
.SH COMMANDS
)",
                     version(), roff(kSummary), roff(kExamples));
  for (const Usage& usage : manual.usages()) print_command(out, usage);
  out << fmt::format(R"(.SH EXIT STATUS
{}.
.SH SEE ALSO
The manual, in \fIshare/doc/assertcat\fR of the installation.
)",
                     roff(kExitStatuses));
}

class HelpCommand : public Command {
 public:
  Usage usage() override {
    return {.name = "help",
            .summary = "Show a command's options, or print the man page",
            .examples =
                "  assertcat help audit\n"
                "  assertcat help --format man | man -l -",
            .formats = {"text", "man"},
            .options = {{"COMMAND", "", "The command to describe", &command_}},
            .unused = {"--exclude", "--jobs", "--color", "--quiet", "--verbose"}};
  }

  ExitCode run(Context& context) override {
    if (context.options.format == "text") {
      context.out.stream << Manual().help(command_);
    } else if (command_.empty()) {
      print_man_page(context.out.stream, Manual());
    } else {
      throw Error("one man page describes all commands, so name none");
    }
    return ExitCode::kDone;
  }

 private:
  std::string command_;
};

}  // namespace

std::unique_ptr<Command> make_help_command() { return std::make_unique<HelpCommand>(); }

}  // namespace assertcat::cli
