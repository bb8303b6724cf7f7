// The Portable Executable that holds an assembly (ECMA-335 II.25). Bad bytes throw
// bytecode::Unreadable.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace assertcat::dotnet {

enum class FileKind {
  kManaged,
  kOther,     // a native program or library, or no program at all
  kCutShort,  // the bytes end before the headers say which
  kNotPe,     // it starts as a PE does, but lacks the signature: an older format, or damage
};

// Native files are told apart here, without
// LLVM, which would refuse some for faults in parts that we do not need.
[[nodiscard]] FileKind classify(std::string_view bytes);

class PeFile {
 public:
  // `bytes` are a whole kManaged file, and must outlive this object.
  explicit PeFile(std::string_view bytes);

  [[nodiscard]] std::string_view metadata() const { return metadata_; }
  // From a relative virtual address to the end of its section.
  [[nodiscard]] std::string_view bytes_at(uint32_t address) const;

 private:
  struct Section {
    uint32_t address;
    std::string_view bytes;
  };

  std::vector<Section> sections_;  // by address
  std::string_view metadata_;
};

}  // namespace assertcat::dotnet
