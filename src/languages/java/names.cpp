#include "languages/java/names.h"

#include <map>

#include "support/text.h"

namespace assertcat::java {

std::string written_class_name(const ClassFile& file) {
  std::map<std::string_view, std::string_view> simple_names;
  if (const std::string_view bytes = file.attribute("InnerClasses"); !bytes.empty()) {
    Reader reader(bytes, "table of inner classes");
    for (int left = reader.u16(); left > 0; --left) {
      const std::string_view inner = file.pool.class_name(reader.u16());
      reader.skip(2);  // outer class
      const uint16_t simple = reader.u16();
      reader.skip(2);  // flags
      if (file.name.starts_with(inner)) {
        simple_names.emplace(inner, simple == 0 ? "" : file.pool.utf8(simple));
      }
    }
  }
  std::string_view name = file.name;
  for (auto inner = simple_names.find(name); inner != simple_names.end();) {
    if (!inner->second.empty()) return decode(inner->second);
    simple_names.erase(inner);
    name = name.substr(0, name.rfind('$'));
    inner = simple_names.find(name);
  }
  return decode(name.substr(name.rfind('/') + 1));
}

std::string source_path(const ClassFile& file) {
  const std::string_view bytes = file.attribute("SourceFile");
  if (bytes.empty()) return "";
  const std::string_view package = file.name.substr(0, file.name.rfind('/') + 1);
  return decode(package) + decode(file.pool.utf8(Reader(bytes, "name of the source").u16()));
}

std::string written_method_name(std::string_view name, std::string_view class_name) {
  if (name == "<init>") return std::string(class_name);
  return name == "<clinit>" ? "" : decode(name);
}

bool is_lambda(const ClassFile& file, const Method& method) {
  // Kotlin does not mark its lambdas as synthetic.
  return method.synthetic || contains(file.pool.utf8(method.name), "$lambda");
}

}  // namespace assertcat::java
