#include "output/scan/findings_data.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "audit/rule.h"
#include "output/scan/rule_output.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat {
namespace {

using audit::Finding;
using audit::Place;
using audit::Rule;

void write_location(JsonWriter& json, const Location& location) {
  if (!location.image.empty()) write_text(json, "image", location.image);
  write_text(json, "file", location.file);
  if (location.line > 0) json.attribute("line", location.line);
  if (location.line > 0 && location.column > 0) json.attribute("column", location.column);
}

std::string percent_encoded(std::string_view text, llvm::function_ref<bool(char)> must_encode) {
  std::string encoded;
  for (const char c : text) {
    if (must_encode(c)) {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    } else {
      encoded += c;
    }
  }
  return encoded;
}

// All that a reader needs where only one text is shown.
std::string whole_text(const Finding& finding) {
  const Location& location = finding.place.location;
  std::string text = location.image.empty() ? "" : printable(location.image) + ": ";
  text += printable(finding.message);
  if (finding.first) text += "\nfirst used at " + to_string(finding.first->location);
  text += fmt::format("\nwhy: {}\nfix: {}", finding.rule->why, printable(finding.help));
  for (const std::string& line : finding.paste) text += '\n' + printable(line);
  return text;
}

void write_sarif_text(JsonWriter& json, llvm::StringRef key, std::string_view text) {
  json.attributeObject(key, [&] { write_text(json, "text", text); });
}

// In a SARIF message, braces mark placeholders and square brackets mark links.
std::string sarif_message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}') escaped += c;
    if (c == '[' || c == ']') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void write_sarif_rule(JsonWriter& json, const Rule& rule) {
  write_text(json, "id", rule.id);
  write_sarif_text(json, "shortDescription", rule.summary);
  write_sarif_text(json, "fullDescription", rule.why);
  json.attributeObject("help", [&] {
    write_text(json, "text", rule.details);
    write_text(json, "markdown", rule_as_markdown(rule));
  });
  json.attributeObject("defaultConfiguration",
                       [&] { write_text(json, "level", name_of(rule.severity)); });
}

void write_sarif_place(JsonWriter& json, const Place& place) {
  const std::string path = percent_encoded(place.real_path, [](char c) {
    return !llvm::isAlnum(c) && !llvm::StringRef("/-._~").contains(c);
  });
  json.attributeObject("physicalLocation", [&] {
    json.attributeObject("artifactLocation", [&] {
      write_text(json, "uri", path.starts_with('/') ? "file://" + path : path);
    });
    // Code scanning needs a region, even for a finding about a whole file.
    json.attributeObject("region", [&] {
      json.attribute("startLine", std::max(place.location.line, 1));
      if (place.location.line > 0 && place.location.column > 0)
        json.attribute("startColumn", place.location.column);
    });
  });
}

void write_sarif_result(JsonWriter& json, const Finding& finding) {
  const auto rules = audit::all_rules();
  write_text(json, "ruleId", finding.rule->id);
  json.attribute("ruleIndex", std::ranges::find(rules, finding.rule) - rules.begin());
  write_text(json, "level", name_of(*finding.severity));
  write_sarif_text(json, "message", sarif_message(whole_text(finding)));
  json.attributeArray("locations",
                      [&] { json.object([&] { write_sarif_place(json, finding.place); }); });
  if (!finding.first) return;
  json.attributeArray("relatedLocations", [&] {
    json.object([&] {
      write_sarif_place(json, *finding.first);
      write_sarif_text(json, "message", "first used here");
    });
  });
}

void write_sarif_scope(JsonWriter& json, std::string_view scope) {
  json.attributeArray("invocations", [&] {
    json.object([&] {
      json.attribute("executionSuccessful", true);
      json.attributeArray("toolExecutionNotifications", [&] {
        json.object([&] {
          json.attribute("level", "note");
          write_sarif_text(json, "message", sarif_message(std::string(scope)));
        });
      });
    });
  });
}

void write_sarif_run(JsonWriter& json, const audit::Findings& findings,
                     std::string_view tool_version) {
  json.attributeObject("tool", [&] {
    json.attributeObject("driver", [&] {
      json.attribute("name", "assertcat");
      write_text(json, "version", tool_version);
      json.attributeArray("rules", [&] {
        for (const Rule* rule : audit::all_rules())
          json.object([&] { write_sarif_rule(json, *rule); });
      });
    });
  });
  json.attribute("columnKind", "unicodeCodePoints");
  json.attributeArray("results", [&] {
    for (const Finding& finding : findings) json.object([&] { write_sarif_result(json, finding); });
  });
}

}  // namespace

void write_findings(JsonWriter& json, const audit::Findings& findings) {
  json.attributeArray("findings", [&] {
    for (const Finding& finding : findings) {
      json.object([&] {
        write_text(json, "rule", finding.rule->id);
        write_text(json, "severity", name_of(*finding.severity));
        write_location(json, finding.place.location);
        write_text(json, "message", finding.message);
        write_text(json, "why", finding.rule->why);
        write_text(json, "help", finding.full_help());
        if (!finding.first) return;
        json.attributeObject("first", [&] { write_location(json, finding.first->location); });
      });
    }
  });
}

void print_findings_sarif(llvm::raw_ostream& out, const audit::Findings& findings,
                          std::string_view tool_version, std::string_view scope) {
  JsonWriter json(out);
  json.object([&] {
    json.attribute("$schema",
                   "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                   "sarif-schema-2.1.0.json");
    json.attribute("version", "2.1.0");
    json.attributeArray("runs", [&] {
      json.object([&] {
        write_sarif_run(json, findings, tool_version);
        if (!scope.empty()) write_sarif_scope(json, scope);
      });
    });
  });
  out << '\n';
}

void print_findings_github(llvm::raw_ostream& out, const audit::Findings& findings) {
  const auto ends_message = [](char c) { return c == '%' || c == '\n'; };
  const auto ends_property = [](char c) { return c == '%' || c == ':' || c == ','; };
  for (const Finding& finding : findings) {
    const Location& location = finding.place.location;
    out << "::"
        << (finding.severity == audit::Severity::kNote ? "notice" : name_of(*finding.severity))
        << " file=" << percent_encoded(printable(finding.place.real_path), ends_property);
    if (location.line > 0) out << ",line=" << location.line;
    if (location.line > 0 && location.column > 0) out << ",col=" << location.column;
    // The log shows only the message, so that names the place too.
    out << ",title=" << finding.rule->id << "::"
        << percent_encoded(
               to_string(Location{"", location.file, location.line}) + ": " + whole_text(finding),
               ends_message)
        << '\n';
  }
}

}  // namespace assertcat
