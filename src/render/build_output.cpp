#include "render/build_output.h"

#include <algorithm>

#include <fmt/core.h>

#include "render/findings_data.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat {

void BuildResult::count(const Catalog& catalog, size_t declarations) {
  properties = declarations;
  const Location* previous = nullptr;
  for (const Site& site : catalog.sites) {
    if (!site.left_out.empty()) continue;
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
}

void print_build_summary(const Terminal& out, const BuildResult& result) {
  std::string rest;
  const auto add = [&](size_t count, std::string_view what) {
    if (count > 0) rest += fmt::format("{} {} {}", rest.empty() ? ";" : ",", count, what);
  };
  add(result.unresolved, "unresolved");
  add(result.left_out, "left out");
  add(result.inactive, "in branches not taken");
  out.stream << fmt::format(
      "Wrote {} from {} in {} to {}{}\n",
      out.paint(Paint::kBold, counted(result.properties, "property", "properties")),
      counted(result.sites, "assertion"), counted(result.files, "file"), printable(result.manifest),
      rest);
  if (result.environment_line.empty()) return;
  out.stream << "For the SDK to load it, the image needs:\n"
             << out.paint(Paint::kGreen, printable(result.environment_line)) << '\n';
}

void print_build_json(llvm::raw_ostream& out, const BuildResult& result) {
  JsonWriter json(out);
  json.object([&] {
    json.attribute("written", !result.manifest.empty());
    if (!result.manifest.empty()) write_text(json, "manifest", result.manifest);
    if (!result.environment_line.empty()) write_text(json, "env", result.environment_line);
    json.attribute("properties", result.properties);
    json.attribute("sites", result.sites);
    json.attribute("files", result.files);
    json.attribute("unresolved", result.unresolved);
    json.attribute("left_out", result.left_out);
    json.attribute("inactive", result.inactive);
    write_findings(json, result.findings);
  });
  out << '\n';
}

}  // namespace assertcat
