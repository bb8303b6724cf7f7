#include "languages/java/class_file.h"

#include <algorithm>

namespace assertcat::java {
namespace {

constexpr uint16_t kSynthetic = 0x1000;

std::string_view take_attributes(std::string_view bytes, Reader& reader) {
  const size_t start = reader.position();
  for (int left = reader.u16(); left > 0; --left) {
    reader.skip(2);
    reader.skip(reader.u32());
  }
  return bytes.substr(start, reader.position() - start);
}

std::vector<std::string_view> attributes_named(const ConstantPool& pool,
                                               std::string_view attributes, std::string_view name) {
  std::vector<std::string_view> found;
  Reader reader(attributes, "class file");
  for (int left = reader.u16(); left > 0; --left) {
    const bool wanted = pool.utf8(reader.u16()) == name;
    const std::string_view content = reader.take(reader.u32());
    if (wanted) found.push_back(content);
  }
  return found;
}

}  // namespace

std::string_view ClassFile::attribute(std::string_view wanted) const {
  const std::vector<std::string_view> found = attributes_named(pool, attributes, wanted);
  return found.empty() ? "" : found.front();
}

int MethodBody::line_at(uint32_t offset) const {
  const auto after = std::ranges::upper_bound(lines, offset, {}, &LineStart::offset);
  return after == lines.begin() ? 0 : std::prev(after)->line;
}

int release_of(std::string_view bytes) {
  if (!bytes.starts_with(kClassMagic)) return 0;
  constexpr int kMajorVersionOffset = 6;
  constexpr int kVersionBeforeJava1 = 44;
  return std::max(1, Reader(bytes, "class file", kMajorVersionOffset).u16() - kVersionBeforeJava1);
}

ClassFile read_class(std::string_view bytes) {
  if (bytes.empty()) throw bytecode::Unreadable("it is empty");
  if (!bytes.starts_with(kClassMagic)) throw bytecode::Unreadable("it is not a class file");
  Reader reader(bytes, "class file", 8);
  ClassFile file{ConstantPool(bytes, reader)};
  reader.skip(2);  // flags
  file.name = file.pool.class_name(reader.u16());
  reader.skip(2);                 // superclass
  reader.skip(2 * reader.u16());  // interfaces
  for (int fields = reader.u16(); fields > 0; --fields) {
    reader.skip(6);
    take_attributes(bytes, reader);
  }
  for (int methods = reader.u16(); methods > 0; --methods) {
    file.methods.push_back({(reader.u16() & kSynthetic) != 0, reader.u16(), reader.u16(),
                            take_attributes(bytes, reader)});
  }
  file.attributes = take_attributes(bytes, reader);
  return file;
}

MethodBody read_body(const ClassFile& file, const Method& method) {
  const auto code = attributes_named(file.pool, method.attributes, "Code");
  if (code.empty()) return {};
  Reader reader(code.front(), "code", 4);
  MethodBody body{reader.take(reader.u32())};
  if (body.instructions.size() > UINT16_MAX) bytecode::throw_corrupt("code");
  for (int left = reader.u16(); left > 0; --left) {
    body.handlers.push_back({.start = reader.u16(),
                             .end = reader.u16(),
                             .target = reader.u16(),
                             .catches_all = reader.u16() == 0});
  }
  const std::string_view attributes = take_attributes(code.front(), reader);
  for (const std::string_view bytes : attributes_named(file.pool, attributes, "LineNumberTable")) {
    Reader table(bytes, "table of lines");
    for (int left = table.u16(); left > 0; --left) body.lines.push_back({table.u16(), table.u16()});
  }
  std::ranges::sort(body.lines, {}, &LineStart::offset);
  return body;
}

std::vector<std::vector<uint16_t>> read_bootstrap_targets(const ClassFile& file) {
  const std::string_view bytes = file.attribute("BootstrapMethods");
  if (bytes.empty()) return {};
  Reader reader(bytes, "table of bootstrap methods");
  std::vector<std::vector<uint16_t>> all(reader.u16());
  for (std::vector<uint16_t>& targets : all) {
    reader.skip(2);
    for (int left = reader.u16(); left > 0; --left) {
      const uint16_t argument = reader.u16();
      if (file.pool.tag(argument) == Tag::kMethodHandle) {
        targets.push_back(file.pool.handle_target(argument));
      }
    }
  }
  return all;
}

}  // namespace assertcat::java
