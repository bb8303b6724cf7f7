// Reads a ZIP archive in memory by its central directory, as the JVM does. Entries are independent
// of each other, so threads can share an archive; a streaming reader would allow only one.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace assertcat::java {

struct ZipEntry {
  std::string_view name;
  uint64_t header_offset = 0;
  uint64_t packed_size = 0;
  uint64_t size = 0;
  uint32_t checksum = 0;
  uint16_t method = 0;
  bool encrypted = false;

  [[nodiscard]] bool is_stored() const { return method == 0; }
};

struct ZipContent {
  std::string_view bytes;  // in `buffer`, or in the archive
  std::unique_ptr<char[]> buffer;
};

// Both throw bytecode::Unreadable. Bound an entry's `size` before unpacking it.
[[nodiscard]] std::vector<ZipEntry> list_zip(std::string_view archive);
[[nodiscard]] ZipContent unpack(std::string_view archive, const ZipEntry& entry);

}  // namespace assertcat::java
