#include "languages/dotnet/pe_file.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/Object/COFF.h>

#include "languages/bytecode/reader.h"

namespace assertcat::dotnet {
namespace {

namespace object = llvm::object;
using Reader = bytecode::LittleEndianReader;

// LLVM's header structs have no alignment, so they may lie anywhere.
template <class Header>
const Header* header_at(std::string_view bytes, uint64_t offset) {
  const bool fits = offset + sizeof(Header) <= bytes.size();
  return fits ? reinterpret_cast<const Header*>(bytes.data() + offset) : nullptr;
}

template <class OptionalHeader>
FileKind classify_by_directories(std::string_view bytes, uint64_t offset) {
  constexpr auto kIndex = llvm::COFF::CLR_RUNTIME_HEADER;
  const auto* header = header_at<OptionalHeader>(bytes, offset);
  if (header == nullptr) return FileKind::kCutShort;
  if (header->NumberOfRvaAndSize <= kIndex) return FileKind::kOther;
  const auto* directory = header_at<object::data_directory>(
      bytes, offset + sizeof(OptionalHeader) + kIndex * sizeof(object::data_directory));
  if (directory == nullptr) return FileKind::kCutShort;
  return directory->RelativeVirtualAddress != 0 ? FileKind::kManaged : FileKind::kOther;
}

}  // namespace

FileKind classify(std::string_view bytes) {
  if (!bytes.starts_with("MZ")) return FileKind::kOther;
  const auto* dos = header_at<object::dos_header>(bytes, 0);
  if (dos == nullptr) return FileKind::kCutShort;
  constexpr std::string_view kSignature(llvm::COFF::PEMagic, sizeof(llvm::COFF::PEMagic));
  const uint64_t signature = dos->AddressOfNewExeHeader;
  if (signature + kSignature.size() > bytes.size()) return FileKind::kCutShort;
  if (!bytes.substr(signature).starts_with(kSignature)) return FileKind::kNotPe;

  const uint64_t offset = signature + kSignature.size() + sizeof(object::coff_file_header);
  const auto* magic = header_at<llvm::support::ulittle16_t>(bytes, offset);
  if (magic == nullptr) return FileKind::kCutShort;
  if (*magic == llvm::COFF::PE32Header::PE32_PLUS) {
    return classify_by_directories<object::pe32plus_header>(bytes, offset);
  }
  if (*magic != llvm::COFF::PE32Header::PE32) return FileKind::kNotPe;
  return classify_by_directories<object::pe32_header>(bytes, offset);
}

PeFile::PeFile(std::string_view bytes) {
  auto parsed = object::COFFObjectFile::create(llvm::MemoryBufferRef(bytes, ""));
  if (!parsed) {
    throw bytecode::Unreadable(
        fmt::format("the assembly is truncated or corrupt ({})", toString(parsed.takeError())));
  }
  const object::COFFObjectFile& file = **parsed;
  for (const object::SectionRef& reference : file.sections()) {
    const object::coff_section& section = *file.getCOFFSection(reference);
    Reader reader(bytes, "assembly", section.PointerToRawData);
    sections_.push_back({section.VirtualAddress, reader.take(section.SizeOfRawData)});
  }
  std::ranges::sort(sections_, {}, &Section::address);

  const object::data_directory* directory = file.getDataDirectory(llvm::COFF::CLR_RUNTIME_HEADER);
  if (directory == nullptr) bytecode::throw_corrupt("assembly");
  Reader header(bytes_at(directory->RelativeVirtualAddress), "assembly", 8);
  Reader metadata(bytes_at(header.u32()), "metadata");
  metadata_ = metadata.take(header.u32());
}

std::string_view PeFile::bytes_at(uint32_t address) const {
  const auto after = std::ranges::upper_bound(sections_, address, {}, &Section::address);
  if (after == sections_.begin()) bytecode::throw_corrupt("assembly");
  const Section& section = *std::prev(after);
  if (address - section.address >= section.bytes.size()) bytecode::throw_corrupt("assembly");
  return section.bytes.substr(address - section.address);
}

}  // namespace assertcat::dotnet
