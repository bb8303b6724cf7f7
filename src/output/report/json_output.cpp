#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "output/report/output.h"
#include "output/report/replay_output.h"
#include "output/report/wording.h"
#include "support/json_writer.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

void write_example(JsonWriter& json, const Example& example) {
  json.attribute("condition", example.condition);
  if (nlohmann::json::accept(example.details)) {
    json.attributeBegin("details");
    json.rawValue(example.details);
    json.attributeEnd();
  } else if (!example.details.empty()) {
    write_text(json, "details_text", example.details);
  }
  if (!example.output.empty()) write_text(json, "output", example.output);
  if (!example.origin.empty()) write_text(json, "from", example.origin);
}

// LLVM writes 17 digits, which show how the decimal was rounded.
void write_seconds(JsonWriter& json, llvm::StringRef key, double seconds) {
  json.attributeBegin(key);
  json.rawValue(fmt::format("{:.4f}", seconds));
  json.attributeEnd();
}

void write_faults(JsonWriter& json, std::span<const Span> faults) {
  json.attributeArray("faults", [&] {
    for (const Span& fault : faults) {
      json.object([&] {
        write_text(json, "type", name_of(fault.type));
        write_text(json, "target", fault.name);
        write_seconds(json, "start", fault.start);
        write_seconds(json, "end", fault.end);
        write_text(json, "text", fault.fault_text());
      });
    }
  });
}

void write_incidents(JsonWriter& json, const Incidents& incidents) {
  json.attributeArray("timelines", [&] {
    for (const Incidents::Timeline& timeline : incidents.timelines) {
      json.object([&] {
        json.attribute("run", timeline.run);
        json.attribute("number", timeline.number);
      });
    }
  });
  json.attribute("out_of", incidents.out_of);
  write_seconds(json, "time", incidents.time);
  if (!incidents.source.empty()) write_text(json, "source", incidents.source);
  write_faults(json, incidents.faults);
  if (!incidents.history.empty()) write_text(json, "history", incidents.history);
}

void write_property(JsonWriter& json, const Property& property) {
  write_text(json, "message", property.message);
  write_text(json, "kind", name_of(property.kind));
  write_text(json, "verdict", verdict_of(property));
  json.attribute("true_hits", property.true_hits);
  json.attribute("false_hits", property.false_hits);
  write_text(json, "reason", property.reason);
  if (!property.waiver.empty()) write_text(json, "waiver", property.waiver);
  json.attribute("declared", property.is_declared);
  json.attribute("default", property.is_default);
  if (const Location& location = property.place.location; !location.file.empty()) {
    write_text(json, "file", location.file);
    json.attribute("line", location.line);
    write_text(json, "function", property.place.function);
  }
  if (property.example) {
    json.attributeObject("example", [&] { write_example(json, *property.example); });
  }
  if (property.incidents) {
    json.attributeObject("failure", [&] { write_incidents(json, *property.incidents); });
  }
  if (!property.repeat.empty()) write_text(json, "repeat", property.repeat);
}

void write_run(JsonWriter& json, const RunRecord& run) {
  write_text(json, "folder", run.folder);
  json.attribute("seed", run.seed);
  json.attribute("timelines", run.timelines.size());
  write_text(json, "repeat", run.command);
}

void write_texts(JsonWriter& json, llvm::StringRef key, std::span<const std::string> texts) {
  json.attributeArray(key, [&] {
    for (const std::string& text : texts) json.value(valid_utf8(text));
  });
}

}  // namespace

void print_json(llvm::raw_ostream& out, const Report& report) {
  JsonWriter json(out, 2);
  json.object([&] {
    json.attributeArray("properties", [&] {
      for (const Property& property : report.properties) {
        json.object([&] { write_property(json, property); });
      }
    });
    json.attributeArray("runs", [&] {
      for (const RunRecord& run : report.runs) json.object([&] { write_run(json, run); });
    });
    json.attribute("torn_lines", report.torn_lines);
    write_texts(json, "warnings", report.warnings);
    write_texts(json, "notes", report.notes);
  });
  out << '\n';
}

void print_json(llvm::raw_ostream& out, const ReplayResult& result) {
  JsonWriter json(out, 2);
  json.object([&] {
    json.attribute("timeline", result.timeline);
    json.attribute("replays", result.replays);
    json.attribute("failed", result.failed);
    json.attribute("inconclusive", result.inconclusive);
    write_faults(json, result.faults);
    write_texts(json, "judged", result.judged);
    json.attributeArray("failures", [&] {
      for (const Property& property : result.failures) {
        json.object([&] { write_property(json, property); });
      }
    });
    if (result.search) {
      json.attributeObject("shrink", [&] {
        json.attribute("faults_before", result.search->faults_before);
        json.attribute("tries", result.search->tries);
        json.attribute("minimal", result.search->is_minimal);
        json.attribute("finished", result.search->is_finished);
      });
    }
    write_text(json, "summary", summary_of(result));
    write_text(json, "folder", result.folder);
  });
  out << '\n';
}

}  // namespace assertcat::report
