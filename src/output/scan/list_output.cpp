#include "output/scan/list_output.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "languages/front_end.h"
#include "scan/not_read.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat {
namespace {

std::string position_of(const Location& location) {
  if (location.line == 0) return "-";
  if (location.column == 0) return std::to_string(location.line);
  return fmt::format("{}:{}", location.line, location.column);
}

std::string remarks_on(const Site& site) {
  std::string text;
  if (!site.class_name.empty() || !site.function.empty()) {
    const bool both = !site.class_name.empty() && !site.function.empty();
    text = "  in " + site.class_name + (both ? "." : "") + site.function;
  }
  if (!site.source.empty()) text += "  from " + site.source;
  if (!site.via.empty()) text += "  via " + site.via;
  if (!site.in_manifest())
    text += fmt::format("  (not in the manifest: {})", describe(site.left_out));
  return printable(text);
}

void print_file(const Terminal& out, std::span<const Site> sites) {
  size_t position_width = 0;
  size_t kind_width = 0;
  for (const Site& site : sites) {
    position_width = std::max(position_width, position_of(site.location).size());
    kind_width = std::max(kind_width, name_of(site.kind).size());
  }
  const Location& first = sites.front().location;
  out.stream << out.paint(Paint::kBold, to_string(Location{first.image, first.file})) << '\n';
  for (const Site& site : sites) {
    out.stream << fmt::format(
        "  {:<{}}  {}  {}{}\n", position_of(site.location), position_width,
        out.paint(Paint::kCyan, fmt::format("{:<{}}", name_of(site.kind), kind_width)),
        in_quotes(site.message), out.paint(Paint::kDim, remarks_on(site)));
  }
  out.stream << '\n';
}

void write_place(JsonWriter& json, const Location& location) {
  if (!location.image.empty()) write_text(json, "image", location.image);
  write_text(json, "file", location.file);
  json.attribute("line", location.line);
  json.attribute("column", location.column);
}

void write_site(JsonWriter& json, const Site& site) {
  write_text(json, "message", site.message);
  write_text(json, "kind", name_of(site.kind));
  write_text(json, "call", site.call);
  if (!site.via.empty()) write_text(json, "via", site.via);
  write_text(json, "language", site.language->name);
  write_place(json, site.location);
  if (!site.source.empty()) write_text(json, "source", site.source);
  write_text(json, "function", site.function);
  write_text(json, "class", site.class_name);
  json.attribute("in_manifest", site.in_manifest());
  if (!site.in_manifest()) write_text(json, "left_out", describe(site.left_out));
}

}  // namespace

void print_list_table(const Terminal& out, const Catalog& catalog) {
  size_t file_count = 0;
  for (auto first = catalog.sites.begin(); first != catalog.sites.end(); ++file_count) {
    const auto end = std::find_if(first, catalog.sites.end(), [&](const Site& site) {
      return site.location.file != first->location.file ||
             site.location.image != first->location.image;
    });
    print_file(out, {first, end});
    first = end;
  }
  if (!catalog.unresolved.empty()) {
    out.stream << out.paint(Paint::kYellow, "Unresolved") << '\n';
    for (const UnresolvedSite& site : catalog.unresolved) {
      out.stream << fmt::format("  {}  {}  {}\n", to_string(site.location),
                                out.paint(Paint::kCyan, site.call),
                                printable(site.reason_and_advice()));
    }
    out.stream << '\n';
  }
  const size_t not_read = count_files_not_read(catalog);
  out.stream << fmt::format(
      "{} in {}, {} unresolved{}\n", counted(catalog.sites.size(), "assertion"),
      counted(file_count, "file"), catalog.unresolved.size(),
      not_read > 0 ? fmt::format(", {} not read", counted(not_read, "file")) : "");
}

void print_list_json(llvm::raw_ostream& out, const Catalog& catalog) {
  JsonWriter json(out);
  json.object([&] {
    json.attributeArray("assertions", [&] {
      for (const Site& site : catalog.sites) json.object([&] { write_site(json, site); });
    });
    json.attributeArray("unresolved", [&] {
      for (const UnresolvedSite& site : catalog.unresolved) {
        json.object([&] {
          write_text(json, "call", site.call);
          write_text(json, "language", site.language->name);
          write_place(json, site.location);
          write_text(json, "reason", site.reason_and_advice());
        });
      }
    });
    json.attributeArray("unread", [&] {
      for (const Observation& observation : catalog.observations) {
        if (!leaves_file_unread(observation)) continue;
        json.object([&] {
          write_place(json, observation.location);
          write_text(json, "reason", observation.detail);
        });
      }
    });
  });
  out << '\n';
}

}  // namespace assertcat
