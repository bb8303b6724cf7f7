#include "output/scan/build_output.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "output/scan/findings_data.h"
#include "scan/not_read.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat {

void BuildResult::count(const Catalog& catalog, size_t declarations) {
  properties = declarations;
  const Location* previous = nullptr;
  for (const Site& site : catalog.sites) {
    if (!site.in_manifest()) continue;
    ++sites;
    if (previous == nullptr || previous->file != site.location.file ||
        previous->image != site.location.image)
      ++files;
    previous = &site.location;
  }
  unresolved = catalog.unresolved.size();
  left_out = catalog.sites.size() - sites;
  inactive = std::ranges::count(catalog.observations, Observation::Type::kInactiveSite,
                                &Observation::type);
  not_read = count_files_not_read(catalog);
}

void print_build_summary(const Terminal& out, const BuildResult& result) {
  std::string rest;
  const auto add = [&](size_t count, std::string_view what) {
    if (count > 0) rest += fmt::format("{} {} {}", rest.empty() ? ";" : ",", count, what);
  };
  add(result.unresolved, "unresolved");
  add(result.waived, "waived");
  add(result.left_out, "left out");
  add(result.inactive, "in branches not taken");
  add(result.not_read, result.not_read == 1 ? "file not read" : "files not read");
  out.stream << fmt::format(
      "Wrote {} from {} in {} to {}{}\n",
      out.paint(Paint::kBold, counted(result.properties, "property", "properties")),
      counted(result.sites, "assertion"), counted(result.files, "file"), printable(result.manifest),
      rest);
  if (result.dockerfile_lines.empty()) return;
  out.stream << "To declare it to the platform, the image needs:\n";
  for (const std::string& line : result.dockerfile_lines) {
    out.stream << out.paint(Paint::kGreen, printable(line)) << '\n';
  }
  out.stream << "Put a CMD after them: ENTRYPOINT clears that of the base image.\n";
}

void print_build_json(llvm::raw_ostream& out, const BuildResult& result) {
  JsonWriter json(out);
  json.object([&] {
    json.attribute("written", !result.manifest.empty());
    if (!result.manifest.empty()) {
      write_text(json, "manifest", result.manifest);
      write_text(json, "dockerfile", llvm::join(result.dockerfile_lines, "\n"));
    }
    json.attribute("properties", result.properties);
    json.attribute("sites", result.sites);
    json.attribute("files", result.files);
    json.attribute("unresolved", result.unresolved);
    json.attribute("waived", result.waived);
    json.attribute("left_out", result.left_out);
    json.attribute("inactive", result.inactive);
    json.attribute("not_read", result.not_read);
    write_findings(json, result.findings);
  });
  out << '\n';
}

}  // namespace assertcat
