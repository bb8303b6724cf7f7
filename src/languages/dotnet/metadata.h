// An assembly's tables and heaps (ECMA-335 II.22 and II.24). Views point into the file, and bad
// bytes throw bytecode::Unreadable.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "languages/bytecode/reader.h"

namespace assertcat::dotnet {

using Reader = bytecode::LittleEndianReader;

// Those that we read, by their numbers.
enum class Table : uint8_t {
  kTypeRef = 0x01,
  kTypeDef = 0x02,
  kMethodPtr = 0x05,
  kMethodDef = 0x06,
  kMemberRef = 0x0A,
  kStandAloneSig = 0x11,
  kNestedClass = 0x29,
  kMethodSpec = 0x2B,
};

// A table in the top byte, and a row, from 1, in the rest.
using Token = uint32_t;

[[nodiscard]] constexpr Token token_of(Table table, uint32_t row) {
  return static_cast<uint32_t>(table) << 24 | row;
}
[[nodiscard]] constexpr Table table_of(Token token) { return static_cast<Table>(token >> 24); }
[[nodiscard]] constexpr uint32_t row_of(Token token) { return token & 0xFFFFFF; }

// Column numbers. TypeRef and TypeDef share theirs.
namespace column {
inline constexpr int kTypeName = 1, kTypeNamespace = 2, kTypeFirstMethod = 5;
inline constexpr int kMethodAddress = 0, kMethodImplFlags = 1, kMethodFlags = 2, kMethodName = 3,
                     kMethodSignature = 4;
inline constexpr int kMemberParent = 0, kMemberName = 1, kMemberSignature = 2;
inline constexpr int kSpecMethod = 0;
inline constexpr int kSignature = 0;
inline constexpr int kNested = 0, kEnclosing = 1;
}  // namespace column

class Metadata {
 public:
  explicit Metadata(std::string_view bytes);

  [[nodiscard]] uint32_t rows(Table table) const { return rows_[static_cast<size_t>(table)]; }

  // One cell of a row, read as what its column holds.
  [[nodiscard]] uint32_t number(Token row, int column) const;
  [[nodiscard]] std::string_view name(Token row, int column) const;
  [[nodiscard]] std::string_view blob(Token row, int column) const;
  [[nodiscard]] Token coded_token(Token row, int column) const;

  // What an `ldstr` loads, as valid UTF-8.
  [[nodiscard]] std::string literal(Token token) const;

 private:
  static constexpr size_t kMaxColumns = 9;
  static constexpr size_t kLaidOutTables = static_cast<size_t>(Table::kMethodSpec) + 1;

  struct Layout {
    std::string_view bytes;
    std::array<uint8_t, kMaxColumns + 1> starts{};  // of each column in a row, then the row's end
    uint8_t row_size = 0;
  };

  void read_tables(std::string_view stream);
  [[nodiscard]] uint8_t width_of(uint8_t column_type) const;

  std::string_view names_, literals_, blobs_;
  uint8_t wide_heaps_ = 0;
  std::array<uint32_t, 64> rows_{};
  std::array<Layout, kLaidOutTables> tables_{};
};

// An unsigned integer of one, two or four bytes (II.23.2).
[[nodiscard]] uint32_t read_compressed(Reader& reader);

}  // namespace assertcat::dotnet
