#include "languages/dotnet/method_body.h"

#include <tuple>

namespace assertcat::dotnet {
namespace {

constexpr size_t kMaxModifiers = 64;

Clause read_clause(Reader& reader, bool fat) {
  const auto read_range = [&] {
    const uint32_t start = fat ? reader.u32() : reader.u16();
    return Range{start, start + (fat ? reader.u32() : reader.u8())};
  };
  const uint32_t flags = fat ? reader.u32() : reader.u16();
  return {static_cast<Clause::Type>(flags & 7), read_range(), read_range(), reader.u32()};
}

}  // namespace

MethodBody read_body(const PeFile& file, const Metadata& metadata, Token method) {
  constexpr uint32_t kCodeType = 3;  // zero for IL
  const uint32_t address = metadata.number(method, column::kMethodAddress);
  if (address == 0 || (metadata.number(method, column::kMethodImplFlags) & kCodeType) != 0)
    return {};

  constexpr uint8_t kFormat = 3, kTinyFormat = 2, kFatFormat = 3, kHasSections = 8;
  Reader reader(file.bytes_at(address), "code");
  const uint8_t first = reader.u8();
  if ((first & kFormat) == kTinyFormat) return {reader.take(first >> 2)};
  if ((first & kFormat) != kFatFormat) bytecode::throw_corrupt("code");
  reader.skip(3);  // the header's own size, and that of the stack
  const uint32_t size = reader.u32();
  reader.skip(4);  // the locals' types
  MethodBody body{reader.take(size)};

  if ((first & kHasSections) == 0) return body;
  // Clauses are the only kind of section that there is.
  constexpr uint32_t kIsFat = 0x40;
  reader.align_to_four();
  const uint32_t header = reader.u32();
  const bool fat = (header & kIsFat) != 0;
  const uint32_t count = fat ? (header >> 8) / 24 : (header >> 8 & 0xFF) / 12;
  for (uint32_t i = 0; i < count; ++i) body.clauses.push_back(read_clause(reader, fat));
  return body;
}

Token generic_method(const Metadata& metadata, Token token) {
  if (table_of(token) != Table::kMethodSpec) return token;
  return metadata.coded_token(token, column::kSpecMethod);
}

Signature signature_of(const Metadata& metadata, Token callee) {
  callee = generic_method(metadata, callee);
  int signature_column = column::kSignature;
  if (table_of(callee) == Table::kMethodDef) {
    signature_column = column::kMethodSignature;
  } else if (table_of(callee) == Table::kMemberRef) {
    signature_column = column::kMemberSignature;
  } else if (table_of(callee) != Table::kStandAloneSig) {
    bytecode::throw_corrupt("code");
  }

  constexpr uint8_t kGeneric = 0x10, kHasThis = 0x20, kExplicitThis = 0x40;
  constexpr uint8_t kVoid = 0x01, kRequiredModifier = 0x1F, kOptionalModifier = 0x20;
  Reader reader(metadata.blob(callee, signature_column), "signature of a method");
  const uint8_t convention = reader.u8();
  if ((convention & kGeneric) != 0) std::ignore = read_compressed(reader);
  const uint32_t parameters = read_compressed(reader);
  uint8_t result = reader.u8();
  for (size_t i = 0; result == kRequiredModifier || result == kOptionalModifier; ++i) {
    if (i == kMaxModifiers) bytecode::throw_corrupt("signature of a method");
    std::ignore = read_compressed(reader);
    result = reader.u8();
  }
  return {parameters, (convention & (kHasThis | kExplicitThis)) == kHasThis, result != kVoid};
}

}  // namespace assertcat::dotnet
