#include "manifest/wire.h"

#include "support/json_writer.h"

namespace assertcat {
namespace {

void write_record(llvm::raw_ostream& out, llvm::StringRef name, const Declaration& declaration,
                  llvm::function_ref<void(JsonWriter&)> write_own_keys) {
  JsonWriter json(out);
  json.object([&] {
    json.attributeObject(name, [&] {
      json.attribute("hit", false);
      write_own_keys(json);
      write_text(json, "message", declaration.message);
      write_text(json, "id", declaration.message);
      json.attributeObject("location", [&] {
        write_text(json, "file", declaration.location.file);
        write_text(json, "function", declaration.function);
        write_text(json, "class", declaration.class_name);
        json.attribute("begin_line", declaration.location.line);
        json.attribute("begin_column", declaration.location.column);
      });
    });
  });
  out << '\n';
}

}  // namespace

std::string format_wire_records(std::span<const Declaration> declarations) {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const Declaration& declaration : declarations) {
    write_record(out, "antithesis_assert", declaration, [&](JsonWriter& json) {
      const KindTraits& traits = traits_of(declaration.kind);
      json.attribute("must_hit", declaration.must_hit());
      write_text(json, "assert_type", traits.assert_type);
      write_text(json, "display_type", traits.display_type);
      json.attribute("condition", false);
      json.attributeObject("details", [] {});
    });
    if (declaration.guidance_type.empty()) continue;
    write_record(out, "antithesis_guidance", declaration, [&](JsonWriter& json) {
      write_text(json, "guidance_type", declaration.guidance_type);
      json.attribute("maximize", declaration.maximize);
    });
  }
  return text;
}

}  // namespace assertcat
