#include "report/log/record.h"

#include <charconv>

#include <llvm/ADT/StringRef.h>

#include "report/log/json_cursor.h"
#include "support/text.h"

namespace assertcat::report {
namespace {

// Each try may read to the end of the line, so their number is bounded.
constexpr int kMaxTornRecordsPerLine = 16;

bool is_boolean(std::string_view value) { return value == "true" || value == "false"; }

bool read_assertion(JsonCursor& cursor, Record& record) {
  std::string_view hit, must_hit, assert_type, id, condition;
  const bool whole = cursor.object([&](std::string_view key) {
    const std::string_view value = cursor.value();
    if (key == "hit") hit = value;
    if (key == "must_hit") must_hit = value;
    if (key == "assert_type") assert_type = value;
    if (key == "id") id = value;
    if (key == "message") record.message = value;
    if (key == "condition") condition = value;
    if (key == "location") record.location = value;
    if (key == "details") record.details = value;
    return !value.empty();
  });
  if (record.message.empty() || record.message == "null") record.message = id;
  if (!whole || record.message.empty() || !is_boolean(hit) || !is_boolean(must_hit) ||
      !assert_type.starts_with('"')) {
    return false;
  }
  // As from `jq --arg`. It is truthy, and would pass.
  if (llvm::StringRef(condition).equals_insensitive("\"false\"")) return false;
  const std::optional<RawForm> form =
      raw_form(assert_type.substr(1, assert_type.size() - 2), is_truthy(must_hit));
  if (!form) return false;
  record.type = Record::Type::kAssertion;
  record.kind = form->kind;
  record.must_hit = form->left_out == LeftOut::kNo && traits_of(form->kind).must_hit;
  record.hit = is_truthy(hit);
  record.condition = is_truthy(condition);
  return true;
}

std::string_view member_of(std::string_view object, std::string_view name) {
  JsonCursor cursor(object);
  std::string_view found;
  (void)cursor.object([&](std::string_view key) {
    const std::string_view value = cursor.value();
    if (key == name) found = value;
    return found.empty();
  });
  return found;
}

bool read_record(JsonCursor& cursor, Record& record) {
  return cursor.object([&](std::string_view key) {
    // Of two assertions in one object, one would be lost.
    if (key == "antithesis_assert") {
      return record.type != Record::Type::kAssertion && read_assertion(cursor, record);
    }
    if (record.type != Record::Type::kUserEvent) return !cursor.value().empty();
    // An assertion with no wrapper, or a misspelt one, must not pass for a user's event.
    if (key == "assert_type" || key.starts_with("antithesis_assert")) return false;
    const std::string_view value = cursor.value();
    if (key == "antithesis_setup" && member_of(value, "status") == "\"complete\"") {
      record.type = Record::Type::kSetupComplete;
    } else if (key == "antithesis_warning" || key == "antithesis_error") {
      record.type = Record::Type::kSdkComplaint;
      record.details = value;
    } else if (key.starts_with("antithesis_")) {
      record.type = Record::Type::kOtherSdkRecord;
    }
    return !value.empty();
  });
}

// From the next opening of an SDK record after the first byte; empty if there is none.
std::string_view next_sdk_record(std::string_view text) {
  for (size_t at = 1; (at = find_bytes(text, "\"antithesis_", at)) != text.npos; ++at) {
    const size_t brace = text.find_last_not_of(' ', at - 1);
    if (brace != 0 && brace != text.npos && text[brace] == '{') return text.substr(brace);
  }
  return {};
}

int number_of(std::string_view value) {
  if (value.starts_with('"')) value.remove_prefix(1);
  int number = 0;
  std::from_chars(value.begin(), value.end(), number);
  return std::max(number, 0);
}

}  // namespace

void read_records(std::string_view line, llvm::function_ref<void(const Record&)> take,
                  llvm::function_ref<void(std::string_view)> skip) {
  int torn = 0;
  while (!line.empty()) {
    // Logs joined with cat have a BOM wherever one of them began.
    line = without_bom(line);
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t\r")));
    if (line.empty()) break;
    JsonCursor cursor(line);
    Record record;
    if (read_record(cursor, record)) {
      take(record);
      line = cursor.rest();
    } else {
      const std::string_view rest = ++torn < kMaxTornRecordsPerLine ? next_sdk_record(line) : "";
      if (skip) skip(line.substr(0, line.size() - rest.size()));
      line = rest;
    }
  }
}

bool is_part_of_assertion(std::string_view text) {
  return contains(text, "antithesis_a") || contains(text, "assert_type");
}

bool is_cut_off(std::string_view part) {
  return (part == "{" || part.starts_with("{\"")) && JsonCursor(part).value().empty();
}

bool is_violation(Kind kind, bool condition) {
  return kind == Kind::kUnreachable ||
         (!condition && (kind == Kind::kAlways || kind == Kind::kAlwaysOrUnreachable));
}

Place place_at(std::string_view location) {
  Place place;
  JsonCursor cursor(location);
  (void)cursor.object([&](std::string_view key) {
    const std::string_view value = cursor.value();
    if (key == "file" && value.starts_with('"')) place.location.file = text_of(value);
    if (key == "function" && value.starts_with('"')) place.function = text_of(value);
    if (key == "begin_line") place.location.line = number_of(value);
    if (key == "begin_column") place.location.column = number_of(value);
    return !value.empty();
  });
  // What the Java SDK logs where the platform has not woven in the real place.
  if (place.location.file == "file" && place.location.line == 0) return {};
  return place;
}

}  // namespace assertcat::report
