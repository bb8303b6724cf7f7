// An ELF program or library. Only the parts that are asked for are read, into LLVM's structures.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>

#include "trees/file_system.h"

namespace assertcat::programs {

// As Docker names it, such as "arm64"; "" if `head` does not start an ELF file.
[[nodiscard]] std::string architecture_of(std::string_view head);

// What a file tells the loader.
struct Linkage {
  std::string loader;
  std::string soname;
  std::vector<std::string> needed;
  std::string rpath;
  std::optional<std::string> runpath;
  bool skips_default_folders = false;
  // The versions of symbols that it cannot start without, by library.
  std::multimap<std::string, std::string> needed_versions;
  std::vector<std::string> versions;  // that it defines
};

class ElfFile {
 public:
  struct Range {
    uint64_t offset = 0;
    uint64_t size = 0;
  };

  // `path` is the real path of an amd64 file. A part that lies outside the file counts as absent.
  // Every call throws Error if the tree cannot give the bytes.
  ElfFile(const FileSystem& files, std::string path);

  [[nodiscard]] Linkage linkage();
  [[nodiscard]] std::optional<Range> section(std::string_view name);
  [[nodiscard]] std::string build_id();
  [[nodiscard]] uint64_t size() const { return size_; }
  [[nodiscard]] std::string read(Range range);

  // Each piece repeats the last kOverlap bytes of the one before.
  void for_each_piece(Range range, llvm::function_ref<void(std::string_view)> visit);
  static constexpr uint64_t kOverlap = 4096;

 private:
  template <class Record>
  std::vector<Record> read_table(uint64_t offset, uint64_t count);
  void read_versions(const std::map<int64_t, uint64_t>& offsets, std::string_view strings,
                     Linkage& linkage);
  void read_sections();

  const FileSystem& files_;
  std::string path_;
  uint64_t size_ = 0;
  std::optional<std::string> whole_;  // where the tree gives no parts
  std::optional<std::map<std::string, Range, std::less<>>> sections_;
};

// The C string at `offset`; "" past the end.
[[nodiscard]] std::string string_at(std::string_view table, uint64_t offset);

}  // namespace assertcat::programs
