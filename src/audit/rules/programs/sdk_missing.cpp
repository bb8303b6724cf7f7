#include <map>

#include <fmt/core.h>

#include "audit/rules/rules.h"
#include "support/text.h"

namespace assertcat::audit {
namespace {

using python::RuntimeFault;

void check(const Facts& /*facts*/, const Project& project, Findings& findings) {
  std::map<std::string_view, std::map<Location, const RuntimeFault*>> by_interpreter;
  for (const RuntimeFault& fault : project.script_faults) {
    if (fault.type != RuntimeFault::Type::kSdkMissing) continue;
    by_interpreter[fault.interpreter.name].emplace(fault.location, &fault);
  }
  for (const auto& [name, faults] : by_interpreter) {
    const python::Interpreter& python = faults.begin()->second->interpreter;
    Finding finding{
        .place = {faults.begin()->first},
        .message = fmt::format("{} cannot import the SDK", name),
        .help = "Install it for that Python:",
        .paste = {fmt::format("RUN PIP_BREAK_SYSTEM_PACKAGES=1 {} -m pip install antithesis",
                              name.starts_with('/') ? shell_word(name) : "python3")},
        .paste_into = PasteInto::kDockerfileAsRoot,
        .subjects = {std::string(name)}};
    if (faults.size() > 1) {
      finding.message += fmt::format(", here and in {}", counted(faults.size() - 1, "more file"));
    }
    if (!python.sdk_elsewhere.empty()) {
      finding.message += fmt::format(": it does not search {}", python.sdk_elsewhere);
      finding.help =
          "Start the Python that has it, by PATH or the #! line, or install it for this:";
      if (!project.scope.config) {
        finding.message += ", unless PYTHONPATH names that";
        finding.severity = Severity::kNote;
      }
    }
    findings.push_back(std::move(finding));
  }
}

}  // namespace

constinit const Rule kSdkMissing = {
    .id = "sdk-missing",
    .severity = Severity::kError,
    .topic = Topic::kPrograms,
    .premise = Premise::kContent,
    .summary = "The image's Python cannot import the SDK",
    .why =
        "The script dies at its import or, under `except ImportError`, runs with every assertion "
        "silently off.",
    .details =
        "A command or entry point is judged by the Python that its `#!` line starts, with that "
        "one's virtual environment, `.pth` files, user site and `PYTHONPATH`. Any other file is "
        "reported only if no Python in the image has the SDK. In a Dockerfile the base must be "
        "`python`, `debian` or `ubuntu`, and no step may be able to have installed it.",
    .example_language = "dockerfile",
    .bad = "RUN python3 -m venv /venv && /venv/bin/pip install antithesis",
    .good =
        "RUN python3 -m venv /venv && /venv/bin/pip install antithesis\n"
        "ENV PATH=/venv/bin:$PATH",
    .check = check,
};

}  // namespace assertcat::audit
