#include <unordered_map>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <nlohmann/json.hpp>

#include "manifest/manifest.h"
#include "source/source_text.h"
#include "support/error.h"
#include "support/json_error.h"
#include "support/text.h"

namespace assertcat {
namespace {

using nlohmann::json;

class ManifestReader {
 public:
  void add(const json& line) {
    if (const auto guidance = line.find("antithesis_guidance"); guidance != line.end()) {
      add_guidance(*guidance);
    } else {
      const auto wrapped = line.find("antithesis_assert");
      add_assertion(wrapped != line.end() ? *wrapped : line);
    }
  }

  std::vector<Declaration> take() { return std::move(declarations_); }

 private:
  void add_assertion(const json& record) {
    const std::string type = record.at("assert_type");
    const std::optional<RawForm> form = raw_form(type, record.at("must_hit"));
    if (!form) throw Error(fmt::format("unknown assert_type {}", in_quotes(type)));
    const std::string message = record.at("message");
    if (!positions_.try_emplace(message, declarations_.size()).second) return;

    const auto found = record.find(record.contains("location") ? "location" : "location_info");
    const json none = json::object();
    const json& place = found != record.end() ? *found : none;
    declarations_.push_back({.message = message,
                             .kind = form->kind,
                             .location = {.file = place.value("file", ""),
                                          .line = place.value("begin_line", 0),
                                          .column = place.value("begin_column", 0)},
                             .function = place.value("function", ""),
                             .class_name = place.value("class", ""),
                             .is_optional = form->left_out == LeftOut::kOptionalSometimes,
                             .waiver = record.value("waiver", "")});
  }

  void add_guidance(const json& record) {
    const auto position = positions_.find(record.at("id"));
    if (position == positions_.end()) throw Error("guidance comes before its assertion");
    declarations_[position->second].guidance_type = record.at("guidance_type");
    declarations_[position->second].maximize = record.at("maximize");
  }

  std::vector<Declaration> declarations_;
  std::unordered_map<std::string, size_t> positions_;
};

}  // namespace

std::vector<Declaration> parse_manifest(std::string_view text, const std::string& name) {
  if (looks_like_utf16(text)) {
    throw Error(fmt::format("{} is UTF-16; a manifest must be UTF-8", name));
  }
  ManifestReader reader;
  size_t number = 0;
  for (const llvm::StringRef line : llvm::split(without_bom(text), '\n')) {
    ++number;
    if (line.trim().empty()) continue;
    try {
      reader.add(json::parse(line.begin(), line.end()));
    } catch (const std::exception& error) {
      throw Error(
          fmt::format("{}:{}: not a manifest record: {}", name, number, json_error_text(error)));
    }
  }
  return reader.take();
}

}  // namespace assertcat
