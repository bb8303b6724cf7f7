#include "languages/java/constant_pool.h"

#include <algorithm>

#include <fmt/core.h>

namespace assertcat::java {

ConstantPool::ConstantPool(std::string_view file, Reader& reader)
    : file_(file), offsets_(reader.u16()) {
  using enum Tag;
  for (size_t index = 1; index < offsets_.size(); ++index) {
    offsets_[index] = reader.position();
    switch (const uint8_t tag = reader.u8(); static_cast<Tag>(tag)) {
      case kUtf8:
        reader.skip(reader.u16());
        break;
      case kClass:
      case kString:
      case kMethodType:
      case kModule:
      case kPackage:
        reader.skip(2);
        break;
      case kMethodHandle:
        reader.skip(3);
        break;
      case kInteger:
      case kFloat:
      case kField:
      case kMethod:
      case kInterfaceMethod:
      case kNameAndType:
      case kDynamic:
      case kInvokeDynamic:
        reader.skip(4);
        break;
      case kLong:
      case kDouble:
        reader.skip(8);
        ++index;
        break;
      default:
        throw bytecode::Unreadable(fmt::format(
            "the class file is corrupt, or newer than Java 25: a constant has the tag {}", tag));
    }
  }
}

Tag ConstantPool::tag(size_t index) const {
  if (index >= offsets_.size() || offsets_[index] == 0) return Tag::kNone;
  return static_cast<Tag>(file_[offsets_[index]]);
}

Reader ConstantPool::body(size_t index, Tag expected) const {
  if (tag(index) != expected) bytecode::throw_corrupt("constant pool");
  return {file_, "constant pool", offsets_[index] + 1};
}

std::string_view ConstantPool::utf8(size_t index) const {
  Reader reader = body(index, Tag::kUtf8);
  return reader.take(reader.u16());
}

std::string_view ConstantPool::class_name(size_t index) const {
  return utf8(body(index, Tag::kClass).u16());
}

std::string_view ConstantPool::string(size_t index) const {
  return utf8(body(index, Tag::kString).u16());
}

Member ConstantPool::member(size_t index) const {
  const Tag found = tag(index);
  const bool dynamic = found == Tag::kDynamic || found == Tag::kInvokeDynamic;
  const bool fits = dynamic || found == Tag::kField || found == Tag::kInterfaceMethod;
  Reader reader = body(index, fits ? found : Tag::kMethod);
  const uint16_t owner = reader.u16();
  Reader name_and_type = body(reader.u16(), Tag::kNameAndType);
  return {dynamic ? "" : class_name(owner), utf8(name_and_type.u16()), utf8(name_and_type.u16())};
}

uint16_t ConstantPool::handle_target(size_t index) const {
  Reader reader = body(index, Tag::kMethodHandle);
  reader.skip(1);
  return reader.u16();
}

uint16_t ConstantPool::bootstrap_number(size_t index) const {
  return body(index, Tag::kInvokeDynamic).u16();
}

std::string decode(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    return std::string(text);
  }
  std::u16string units;
  for (Reader reader(text, "text of a constant"); !reader.at_end();) {
    const uint8_t lead = reader.u8();
    if ((lead & 0xC0) == 0x80 || lead >= 0xF0) bytecode::throw_corrupt("text of a constant");
    const int more = lead < 0x80 ? 0 : lead < 0xE0 ? 1 : 2;
    unsigned unit = more == 0 ? lead : lead & (0x3F >> more);
    for (const char byte : reader.take(more)) {
      if ((byte & 0xC0) != 0x80) bytecode::throw_corrupt("text of a constant");
      unit = unit << 6 | (byte & 0x3F);
    }
    units.push_back(static_cast<char16_t>(unit));
  }
  return bytecode::to_utf8(units);
}

}  // namespace assertcat::java
