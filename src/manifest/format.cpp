#include <llvm/ADT/DenseSet.h>

#include "manifest/manifest.h"
#include "support/json_writer.h"

namespace assertcat {
namespace {

enum class WithGuidance { kYes, kNo };

// Flat, with all nine keys: older SDKs need each, and misread a wrapped record.
void write_line(llvm::raw_ostream& out, const Declaration& declaration, WithGuidance guidance) {
  const KindTraits& traits = traits_of(declaration.kind);
  JsonWriter json(out);
  json.object([&] {
    json.attribute("condition", false);
    write_text(json, "message", declaration.message);
    write_text(json, "id", declaration.message);
    json.attributeObject("details", [] {});
    json.attribute("hit", false);
    json.attribute("must_hit", traits.must_hit);
    write_text(json, "assert_type", traits.assert_type);
    write_text(json, "display_type", traits.display_type);
    json.attributeObject("location_info", [&] {
      write_text(json, "file", declaration.location.file);
      write_text(json, "function", declaration.function);
      write_text(json, "class", declaration.class_name);
      json.attribute("begin_line", declaration.location.line);
      json.attribute("begin_column", declaration.location.column);
    });
    if (guidance == WithGuidance::kNo) return;
    json.attributeObject("antithesis_guidance", [&] {
      write_text(json, "id", declaration.message);
      write_text(json, "guidance_type", declaration.guidance_type);
      json.attribute("maximize", declaration.maximize);
      json.attribute("hit", false);
    });
  });
  out << '\n';
}

// The Java and .NET SDKs steer the numeric `sometimes` forms the other way.
bool maximizes(const Site& site) {
  const bool inverted = (site.language == Language::kJava || site.language == Language::kDotnet) &&
                        site.kind == Kind::kSometimes &&
                        site.assertion->operands == Operands::kLeftRight;
  return site.assertion->maximize != inverted;
}

}  // namespace

std::vector<Declaration> declarations_of(std::span<const Site> sites) {
  std::vector<Declaration> declarations;
  declarations.reserve(sites.size());
  llvm::DenseSet<llvm::StringRef> declared(sites.size());
  for (const Site& site : sites) {
    if (!site.left_out.empty() || !declared.insert(site.message).second) continue;
    Declaration& declaration = declarations.emplace_back(
        Declaration{site.message, site.kind, site.location, site.function, site.class_name});
    declaration.location.image.clear();
    if (!site.source.empty()) declaration.location.file = site.source;
    if (site.assertion != nullptr) {
      declaration.guidance_type = site.assertion->guidance_type();
      declaration.maximize = maximizes(site);
    }
  }
  return declarations;
}

std::string format_manifest(std::span<const Declaration> declarations) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out.SetBuffered();
  for (const Declaration& declaration : declarations) {
    write_line(out, declaration, WithGuidance::kNo);
    // SDK 0.4.0 reads a line with guidance as guidance only, so the assertion needs its own.
    if (!declaration.guidance_type.empty()) write_line(out, declaration, WithGuidance::kYes);
  }
  out.flush();
  return text;
}

}  // namespace assertcat
