#include <fmt/compile.h>
#include <llvm/ADT/DenseSet.h>

#include "manifest/manifest.h"
#include "support/json_writer.h"

namespace assertcat {
namespace {

// Flat, with all nine keys: older SDKs need each, and misread a wrapped record. It lacks the brace
// that closes it.
void append_record(std::string& text, const Declaration& declaration) {
  const KindTraits& traits = traits_of(declaration.kind);
  const std::string message = json_string(declaration.message);
  fmt::format_to(
      std::back_inserter(text),
      FMT_COMPILE(
          R"({{"condition":false,"message":{},"id":{},"details":{{}},"hit":false,"must_hit":{},)"
          R"("assert_type":"{}","display_type":"{}","location_info":{{"file":{},"function":{},)"
          R"("class":{},"begin_line":{},"begin_column":{}}})"),
      message, message, declaration.must_hit(), traits.assert_type, traits.display_type,
      json_string(declaration.location.file), json_string(declaration.function),
      json_string(declaration.class_name), declaration.location.line, declaration.location.column);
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

std::string format_manifest(std::span<const Declaration> declarations) {
  std::string text;
  constexpr size_t kUsualLineBytes = 320;
  text.reserve(declarations.size() * kUsualLineBytes);
  for (const Declaration& declaration : declarations) {
    append_record(text, declaration);
    if (!declaration.waiver.empty()) text += R"(,"waiver":)" + json_string(declaration.waiver);
    text += "}\n";
    if (declaration.guidance_type.empty()) continue;
    // SDK 0.4.0 reads a line with guidance as guidance only, so the assertion needs its own.
    append_record(text, declaration);
    text += fmt::format(
        R"(,"antithesis_guidance":{{"id":{},"guidance_type":{},"maximize":{},"hit":false}}}})"
        "\n",
        json_string(declaration.message), json_string(declaration.guidance_type),
        declaration.maximize);
  }
  return text;
}

}  // namespace assertcat
