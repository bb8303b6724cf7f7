#include "languages/dotnet/metadata.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace assertcat::dotnet {
namespace {

using bytecode::throw_corrupt;

constexpr size_t kMaxNameBytes = 16384;

// What a column holds. A value below kU16 is the number of the table whose rows it counts.
enum ColumnType : uint8_t {
  kTypeDefRow = 0x02,
  kFieldRow = 0x04,
  kMethodRow = 0x06,
  kParamRow = 0x08,
  kEventRow = 0x14,
  kPropertyRow = 0x17,
  kModuleRefRow = 0x1A,
  kAssemblyRefRow = 0x23,
  kU16 = 0x40,
  kU32,
  kName,
  kGuid,
  kBlob,
  // Coded indexes, in the order of kCodings.
  kTypeDefOrRef,
  kHasConstant,
  kHasCustomAttribute,
  kHasFieldMarshal,
  kHasDeclSecurity,
  kMemberRefParent,
  kHasSemantics,
  kMethodDefOrRef,
  kMemberForwarded,
  kImplementation,
  kCustomAttributeType,
  kResolutionScope,
  kTypeOrMethodDef,
};

// The tables that each kind of coded index chooses among, by tag. No table has the number 3F.
using namespace std::string_view_literals;
constexpr std::array kCodings = {
    "\x02\x01\x1B"sv,
    "\x04\x08\x17"sv,
    "\x06\x04\x01\x02\x08\x09\x0A\x00\x0E\x17\x14\x11\x1A\x1B\x20\x23\x26\x27\x28\x2A\x2C\x2B"sv,
    "\x04\x08"sv,
    "\x02\x06\x20"sv,
    "\x02\x01\x1A\x06\x1B"sv,
    "\x14\x17"sv,
    "\x06\x0A"sv,
    "\x04\x06"sv,
    "\x26\x23\x27"sv,
    "\x3F\x3F\x06\x0A\x3F"sv,
    "\x00\x1A\x23\x01"sv,
    "\x02\x06"sv,
};

int tag_bits(std::string_view coding) { return std::bit_width(coding.size() - 1); }

// Tables lie end to end, so finding one takes the columns of all before it. Zero ends a row.
constexpr auto kColumns = std::to_array<std::array<uint8_t, 9>>({
    {kU16, kName, kGuid, kGuid, kGuid},                          // 00 Module
    {kResolutionScope, kName, kName},                            // 01 TypeRef
    {kU32, kName, kName, kTypeDefOrRef, kFieldRow, kMethodRow},  // 02 TypeDef
    {kFieldRow},                                                 // 03 FieldPtr
    {kU16, kName, kBlob},                                        // 04 Field
    {kMethodRow},                                                // 05 MethodPtr
    {kU32, kU16, kU16, kName, kBlob, kParamRow},                 // 06 MethodDef
    {kParamRow},                                                 // 07 ParamPtr
    {kU16, kU16, kName},                                         // 08 Param
    {kTypeDefRow, kTypeDefOrRef},                                // 09 InterfaceImpl
    {kMemberRefParent, kName, kBlob},                            // 0A MemberRef
    {kU16, kHasConstant, kBlob},                                 // 0B Constant
    {kHasCustomAttribute, kCustomAttributeType, kBlob},          // 0C CustomAttribute
    {kHasFieldMarshal, kBlob},                                   // 0D FieldMarshal
    {kU16, kHasDeclSecurity, kBlob},                             // 0E DeclSecurity
    {kU16, kU32, kTypeDefRow},                                   // 0F ClassLayout
    {kU32, kFieldRow},                                           // 10 FieldLayout
    {kBlob},                                                     // 11 StandAloneSig
    {kTypeDefRow, kEventRow},                                    // 12 EventMap
    {kEventRow},                                                 // 13 EventPtr
    {kU16, kName, kTypeDefOrRef},                                // 14 Event
    {kTypeDefRow, kPropertyRow},                                 // 15 PropertyMap
    {kPropertyRow},                                              // 16 PropertyPtr
    {kU16, kName, kBlob},                                        // 17 Property
    {kU16, kMethodRow, kHasSemantics},                           // 18 MethodSemantics
    {kTypeDefRow, kMethodDefOrRef, kMethodDefOrRef},             // 19 MethodImpl
    {kName},                                                     // 1A ModuleRef
    {kBlob},                                                     // 1B TypeSpec
    {kU16, kMemberForwarded, kName, kModuleRefRow},              // 1C ImplMap
    {kU32, kFieldRow},                                           // 1D FieldRVA
    {kU32, kU32},                                                // 1E EncLog
    {kU32},                                                      // 1F EncMap
    {kU32, kU16, kU16, kU16, kU16, kU32, kBlob, kName, kName},   // 20 Assembly
    {kU32},                                                      // 21 AssemblyProcessor
    {kU32, kU32, kU32},                                          // 22 AssemblyOS
    {kU16, kU16, kU16, kU16, kU32, kBlob, kName, kName, kBlob},  // 23 AssemblyRef
    {kU32, kAssemblyRefRow},                                     // 24 AssemblyRefProcessor
    {kU32, kU32, kU32, kAssemblyRefRow},                         // 25 AssemblyRefOS
    {kU32, kName, kBlob},                                        // 26 File
    {kU32, kU32, kName, kName, kImplementation},                 // 27 ExportedType
    {kU32, kU32, kName, kImplementation},                        // 28 ManifestResource
    {kTypeDefRow, kTypeDefRow},                                  // 29 NestedClass
    {kU16, kU16, kTypeOrMethodDef, kName},                       // 2A GenericParam
    {kMethodDefOrRef, kBlob},                                    // 2B MethodSpec
});

std::string_view blob_in(std::string_view heap, uint32_t offset) {
  Reader reader(heap, "metadata", offset);
  return reader.take(read_compressed(reader));
}

}  // namespace

uint32_t read_compressed(Reader& reader) {
  const uint32_t first = reader.u8();
  if (first < 0x80) return first;
  uint32_t value = first & (first < 0xC0 ? 0x3F : 0x1F);
  for (const uint8_t byte : reader.take(first < 0xC0 ? 1 : 3)) value = value << 8 | byte;
  return value;
}

Metadata::Metadata(std::string_view bytes) {
  Reader root(bytes, "metadata");
  if (root.take(4) != "BSJB") throw_corrupt("metadata");
  root.skip(8);
  root.skip(root.u32());  // the runtime's version
  root.skip(2);
  std::string_view tables;
  for (int streams = root.u16(); streams > 0; --streams) {
    Reader content(bytes, "metadata", root.u32());
    const std::string_view stream = content.take(root.u32());
    std::string name;
    while (const uint8_t letter = root.u8()) name += static_cast<char>(letter);
    root.align_to_four();
    if (name == "#~" || name == "#-") tables = stream;
    if (name == "#Strings") names_ = stream;
    if (name == "#US") literals_ = stream;
    if (name == "#Blob") blobs_ = stream;
  }
  read_tables(tables);
}

void Metadata::read_tables(std::string_view stream) {
  static_assert(kColumns.size() == kLaidOutTables);
  constexpr uint8_t kHasExtraWord = 0x40;
  Reader reader(stream, "metadata", 6);
  wide_heaps_ = reader.u8();
  reader.skip(1);
  const uint64_t present = reader.u64();
  reader.skip(8);  // which are sorted
  for (size_t table = 0; table < rows_.size(); ++table) {
    if ((present >> table & 1) != 0) rows_[table] = reader.u32();
    if (rows_[table] != row_of(rows_[table])) throw_corrupt("metadata");
  }
  if ((wide_heaps_ & kHasExtraWord) != 0) reader.skip(4);

  for (size_t table = 0; table < tables_.size(); ++table) {
    Layout& layout = tables_[table];
    for (size_t i = 0; i < kMaxColumns && kColumns[table][i] != 0; ++i) {
      layout.row_size += width_of(kColumns[table][i]);
      layout.starts[i + 1] = layout.row_size;
    }
    layout.bytes = reader.take(uint64_t{layout.row_size} * rows_[table]);
  }
}

uint8_t Metadata::width_of(uint8_t column_type) const {
  bool wide = column_type == kU32;
  if (column_type < kU16) {
    wide = rows_[column_type] > UINT16_MAX;
  } else if (column_type >= kTypeDefOrRef) {
    const std::string_view coding = kCodings[column_type - kTypeDefOrRef];
    const uint32_t most = UINT16_MAX >> tag_bits(coding);
    wide = std::ranges::any_of(coding, [&](uint8_t table) { return rows_[table] > most; });
  } else if (column_type >= kName) {
    wide = (wide_heaps_ >> (column_type - kName) & 1) != 0;
  }
  return wide ? 4 : 2;
}

uint32_t Metadata::number(Token row, int column) const {
  const auto table = static_cast<size_t>(table_of(row));
  if (table >= tables_.size() || row_of(row) == 0) throw_corrupt("metadata");
  const Layout& layout = tables_[table];
  Reader cell(layout.bytes, "metadata",
              uint64_t{row_of(row) - 1} * layout.row_size + layout.starts[column]);
  return layout.starts[column + 1] - layout.starts[column] == 2 ? cell.u16() : cell.u32();
}

std::string_view Metadata::name(Token row, int column) const {
  const uint32_t offset = number(row, column);
  if (offset >= names_.size()) throw_corrupt("metadata");
  const std::string_view text = names_.substr(offset, kMaxNameBytes + 1);
  const size_t end = text.find('\0');
  if (end != std::string_view::npos) return text.substr(0, end);
  if (text.size() <= kMaxNameBytes) throw_corrupt("metadata");
  throw bytecode::Unreadable(
      fmt::format("a name is longer than the limit of {} bytes", kMaxNameBytes));
}

std::string_view Metadata::blob(Token row, int column) const {
  return blob_in(blobs_, number(row, column));
}

Token Metadata::coded_token(Token row, int column) const {
  const uint32_t value = number(row, column);
  const uint8_t column_type = kColumns[static_cast<size_t>(table_of(row))][column];
  const std::string_view coding = kCodings[column_type - kTypeDefOrRef];
  const int bits = tag_bits(coding);
  const uint32_t tag = value & ((1U << bits) - 1);
  if (tag >= coding.size() || value >> bits != row_of(value >> bits)) throw_corrupt("metadata");
  return token_of(static_cast<Table>(coding[tag]), value >> bits);
}

std::string Metadata::literal(Token token) const {
  const std::string_view bytes = blob_in(literals_, row_of(token));
  Reader reader(bytes, "metadata");
  std::u16string units(bytes.size() / 2, 0);  // a byte of flags follows them
  for (char16_t& unit : units) unit = reader.u16();
  return bytecode::to_utf8(units);
}

}  // namespace assertcat::dotnet
