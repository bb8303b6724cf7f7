#include <llvm/ADT/DenseSet.h>

#include "manifest/manifest.h"
#include "support/json_writer.h"

namespace assertcat {
namespace {

// Fixed text, and then a value.
void append(std::string& text, std::string_view key, std::string_view value) {
  append_json_string(text += key, value);
}

// Flat, with all nine keys: older SDKs need each, and misread a wrapped record. It lacks the brace
// that closes it.
void append_record(std::string& text, const Declaration& declaration) {
  const KindTraits& traits = traits_of(declaration.kind);
  append(text, R"({"condition":false,"message":)", declaration.message);
  append(text, R"(,"id":)", declaration.message);
  text += R"(,"details":{},"hit":false,"must_hit":)";
  text += declaration.must_hit() ? "true" : "false";
  append(text, R"(,"assert_type":)", traits.assert_type);
  append(text, R"(,"display_type":)", traits.display_type);
  append(text, R"(,"location_info":{"file":)", declaration.location.file);
  append(text, R"(,"function":)", declaration.function);
  append(text, R"(,"class":)", declaration.class_name);
  text.append(R"(,"begin_line":)").append(std::to_string(declaration.location.line));
  text.append(R"(,"begin_column":)").append(std::to_string(declaration.location.column));
  text += '}';
}

}  // namespace

std::vector<Declaration> declarations_of(std::span<const Site> sites) {
  std::vector<Declaration> declarations;
  declarations.reserve(sites.size());
  llvm::DenseSet<llvm::StringRef> declared(sites.size());
  for (const Site& site : sites) {
    if (!site.in_manifest() || !declared.insert(site.message).second) continue;
    Declaration& declaration = declarations.emplace_back(
        Declaration{site.message, site.kind, site.location, site.function, site.class_name});
    declaration.location.image.clear();
    if (!site.source.empty()) declaration.location.file = site.source;
    if (site.assertion != nullptr) {
      declaration.guidance_type = site.assertion->guidance_type();
      declaration.maximize = site.assertion->maximize;
    }
  }
  return declarations;
}

std::string format_manifest(std::span<const Declaration> declarations, Waived waived) {
  std::string text;
  constexpr size_t kUsualLineBytes = 400;
  if (waived == Waived::kNo) text.reserve(declarations.size() * kUsualLineBytes);
  for (const Declaration& declaration : declarations) {
    if (declaration.waiver.empty() != (waived == Waived::kNo)) continue;
    append_record(text, declaration);
    if (!declaration.waiver.empty()) append(text, R"(,"waiver":)", declaration.waiver);
    text += "}\n";
    if (declaration.guidance_type.empty()) continue;
    // SDK 0.4.0 reads a line with guidance as guidance only, so the assertion needs its own.
    append_record(text, declaration);
    append(text, R"(,"antithesis_guidance":{"id":)", declaration.message);
    append(text, R"(,"guidance_type":)", declaration.guidance_type);
    text.append(R"(,"maximize":)").append(declaration.maximize ? "true" : "false");
    text += ",\"hit\":false}}\n";
  }
  return text;
}

}  // namespace assertcat
