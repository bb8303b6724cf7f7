#include "languages/java/zip.h"

#include <algorithm>
#include <new>
#include <optional>

#include <fmt/core.h>
#include <libdeflate.h>

#include "languages/bytecode/reader.h"
#include "support/text.h"

namespace assertcat::java {
namespace {

using bytecode::throw_corrupt;
using bytecode::Unreadable;
using Reader = bytecode::LittleEndianReader;

constexpr size_t kMaxEntries = 1'000'000;

constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::string_view kCentralHeader = "PK\1\2";
constexpr std::string_view kEnd = "PK\5\6";
constexpr std::string_view kEnd64 = "PK\6\6";
constexpr std::string_view kEnd64Locator = "PK\6\7";
constexpr size_t kEndBytes = 22;
constexpr size_t kEnd64Bytes = 56;
constexpr size_t kEnd64LocatorBytes = 20;
constexpr size_t kMaxCommentBytes = 0xFFFF;
constexpr uint32_t kSeeZip64 = 0xFFFFFFFF;
constexpr uint16_t kDeflated = 8;

struct Directory {
  std::string_view bytes;
  // What stands before the archive proper and is not counted in its offsets, as a launch script.
  uint64_t prefix = 0;
};

// Nothing, if what looks like an end record at `end` leads to no directory.
std::optional<Directory> directory_before(std::string_view archive, size_t end) {
  if (archive.size() - end < kEndBytes) return std::nullopt;
  Reader record(archive, "archive", end + 12);
  uint64_t size = record.u32();
  uint64_t offset = record.u32();
  const bool ends_file = record.u16() == archive.size() - end - kEndBytes;
  constexpr size_t kZip64Bytes = kEnd64Bytes + kEnd64LocatorBytes;
  if (end >= kZip64Bytes && archive.substr(end - kEnd64LocatorBytes).starts_with(kEnd64Locator) &&
      archive.substr(end - kZip64Bytes).starts_with(kEnd64)) {
    end -= kZip64Bytes;
    Reader record64(archive, "archive", end + 40);
    size = record64.u64();
    offset = record64.u64();
  }
  if (size > end || offset > end - size) return std::nullopt;
  const Directory directory{archive.substr(end - size, size), end - size - offset};
  if (size == 0 ? !ends_file : !directory.bytes.starts_with(kCentralHeader)) return std::nullopt;
  // An archive that was cut short may end in a whole one that it stores. That is not its directory.
  if (contains(archive.substr(0, directory.prefix), kLocalHeader)) return std::nullopt;
  return directory;
}

Directory find_directory(std::string_view archive) {
  const size_t tail = archive.size() - std::min(archive.size(), kEndBytes + kMaxCommentBytes);
  std::string_view rest = archive.substr(tail);
  for (size_t end = rest.rfind(kEnd); end != std::string_view::npos; end = rest.rfind(kEnd)) {
    if (const auto directory = directory_before(archive, tail + end)) return *directory;
    rest = rest.substr(0, end);
  }
  if (archive.empty()) throw Unreadable("it is empty");
  if (contains(archive, kLocalHeader)) throw_corrupt("archive");
  throw Unreadable("it is not a ZIP archive");
}

void read_zip64_fields(std::string_view extra, ZipEntry& entry) {
  Reader fields(extra, "archive's directory");
  while (fields.u16() != 1) fields.skip(fields.u16());
  fields.skip(2);
  for (uint64_t* field : {&entry.size, &entry.packed_size, &entry.header_offset}) {
    if (*field == kSeeZip64) *field = fields.u64();
  }
}

ZipEntry read_entry(Reader& directory) {
  if (directory.take(4) != kCentralHeader) throw_corrupt("archive's directory");
  ZipEntry entry;
  directory.skip(4);  // versions
  entry.encrypted = (directory.u16() & 1) != 0;
  entry.method = directory.u16();
  directory.skip(4);  // time
  entry.checksum = directory.u32();
  entry.packed_size = directory.u32();
  entry.size = directory.u32();
  const uint16_t name_size = directory.u16();
  const uint16_t extra_size = directory.u16();
  const uint16_t comment_size = directory.u16();
  directory.skip(8);  // disk and attributes
  entry.header_offset = directory.u32();
  entry.name = directory.take(name_size);
  const std::string_view extra = directory.take(extra_size);
  directory.skip(comment_size);
  if (entry.size == kSeeZip64 || entry.packed_size == kSeeZip64 ||
      entry.header_offset == kSeeZip64) {
    read_zip64_fields(extra, entry);
  }
  return entry;
}

ZipContent inflate(std::string_view packed, size_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  auto buffer = std::make_unique_for_overwrite<char[]>(size);
  if (libdeflate_deflate_decompress(inflater.get(), packed.data(), packed.size(), buffer.get(),
                                    size, nullptr) != LIBDEFLATE_SUCCESS) {
    throw_corrupt("compressed data");
  }
  const std::string_view bytes(buffer.get(), size);
  return {bytes, std::move(buffer)};
}

}  // namespace

std::vector<ZipEntry> list_zip(std::string_view archive) {
  const Directory directory = find_directory(archive);
  std::vector<ZipEntry> entries;
  // The recorded count is not used: older tools let it wrap at 65,536.
  for (Reader reader(directory.bytes, "archive's directory"); !reader.at_end();) {
    if (entries.size() == kMaxEntries) {
      throw Unreadable(fmt::format("it has more than the limit of {} entries", kMaxEntries));
    }
    entries.push_back(read_entry(reader));
    entries.back().header_offset += directory.prefix;
  }
  return entries;
}

ZipContent unpack(std::string_view archive, const ZipEntry& entry) {
  if (entry.encrypted) throw Unreadable("it is encrypted");
  if (!entry.is_stored() && entry.method != kDeflated) {
    throw Unreadable(
        fmt::format("it is compressed by method {}, which Java does not read", entry.method));
  }
  Reader reader(archive, "entry", entry.header_offset);
  if (reader.take(4) != kLocalHeader) throw_corrupt("entry");
  reader.skip(22);  // all that the directory has too
  const uint16_t name_size = reader.u16();
  reader.skip(name_size + reader.u16());
  const std::string_view packed = reader.take(entry.packed_size);
  ZipContent content = entry.is_stored() ? ZipContent{packed} : inflate(packed, entry.size);
  if (libdeflate_crc32(0, content.bytes.data(), content.bytes.size()) != entry.checksum) {
    throw Unreadable("it is corrupt: its checksum does not match");
  }
  return content;
}

}  // namespace assertcat::java
